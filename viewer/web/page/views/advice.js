// What to change, best first, beside the source of the chosen piece.
import { note, setting } from "zprof/address.js";
import { load } from "zprof/data.js";
import { element, emptyView, fill, revealChosen, takingKeys, withCode } from "zprof/dom.js";
import { shortNames } from "zprof/figures.js";
import { markChosen, moveAmongRows } from "zprof/table.js";
import { costColumns, findRow, listing } from "zprof/views/listing.js";

/** @typedef {import("zprof/data.js").Advice} Advice */

const PATCH_HINT = "`zprof view --patch` prints a diff of what is proved.";

/** @param {Advice} piece @param {number} number @param {string} place */
const pieceElement = ({ kind, text, saving, grounds }, number, place) =>
  element(
    "li",
    {},
    element("b", {}, `${number}. `),
    element("span", "place", place),
    element("span", "tag", kind),
    element("p", {}, ...withCode(text)),
    element("p", {}, element("b", {}, saving), grounds && element("span", "faint", ` ${grounds}`)),
  );

/** @param {import("zprof/controls.js").Context} context */
export async function adviceView({ id, profile }) {
  const { pieces, gaps, whyNone } = await load("advice", id);
  if (pieces.length === 0) return [emptyView("No advice", [whyNone, ...gaps].join(" "))];
  const source = await load("source", id);
  // Without the columns that advice never saves, there is more room for the code.
  const columns = costColumns(source, profile.metrics).filter(
    ({ costs }) => costs !== source.withCallees && costs !== source["alloc-bytes"],
  );
  const nameOf = shortNames(source.paths);
  const pane = element("div", "pane");

  /** @param {Advice} piece */
  const showSource = ({ file: path, line, clause }) => {
    const file = path ? source.paths.indexOf(path) : -1;
    const row = findRow(source, file, line ?? 0, clause);
    const missing = emptyView("There is no source", "the profile has no text of this file");
    revealChosen(fill(pane, row < 0 ? missing : listing(source, columns, file, row)));
  };

  const chosen = pieces[Number(setting("advice")) - 1] ?? pieces[0];
  const items = pieces.map((piece, i) => {
    const place = piece.file ? `${nameOf(piece.file)}:${piece.line ?? "?"}` : "";
    const item = pieceElement(piece, i + 1, place);
    item.classList.toggle("chosen", piece === chosen);
    item.onclick = () => {
      markChosen(item);
      note({ advice: i + 1 });
      showSource(piece);
    };
    return item;
  });
  const list = element("ol", {}, ...items);
  const hints = pieces.some(({ isProven }) => isProven) ? [PATCH_HINT, ...gaps] : gaps;
  const scroller = element(
    "div",
    "scroller",
    list,
    ...hints.map((hint) => element("p", "faint", ...withCode(hint))),
  );
  scroller.onkeydown = (event) => moveAmongRows(list, event);
  showSource(chosen);
  return [element("div", "split", element("aside", "panel advice", takingKeys(scroller)), pane)];
}
