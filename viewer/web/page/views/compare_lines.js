// The lines whose cost changed between two profiles, and both sources at the chosen one.
import { setting } from "zprof/address.js";
import { load } from "zprof/data.js";
import { element, emptyView } from "zprof/dom.js";
import { shortNames } from "zprof/figures.js";
import { Table, changeColumn } from "zprof/table.js";
import { costColumns, findRow, listing } from "zprof/views/listing.js";

/** @typedef {import("zprof/data.js").ChangedLine} ChangedLine */
/** @typedef {import("zprof/data.js").Metric} Metric */

/** @param {ChangedLine} line */
const placeOf = ({ isGone, before, after }) => (isGone ? before : after);

/** Stands for the line in an address. @param {ChangedLine} line */
export const keyOfLine = (line) =>
  `${placeOf(line).file}:${placeOf(line).line}${line.isGone ? ":before" : ""}`;

/** Returns null if no line changed in any of the metrics.
 * @param {ChangedLine[]} lines @param {Metric[]} metrics the first is the one to sort by
 * @param {(line: ChangedLine) => void} onChoose */
export function changedLineTable(lines, metrics, onChoose) {
  const changed = metrics.filter(({ id }) => lines.some(({ changes }) => changes[id]));
  const rows = lines.filter(({ changes }) => changed.some(({ id }) => changes[id]));
  if (rows.length === 0) return null;
  const nameOf = shortNames(rows.flatMap((line) => line.after.file ?? []));
  /** @param {ChangedLine} line */
  const place = (line) =>
    `${nameOf(line.after.file ?? line.before.file ?? "")}:${placeOf(line).line}`;
  /** @type {import("zprof/table.js").TableColumn<ChangedLine>[]} */
  const columns = [
    ...changed.map(({ id, name, unit }) =>
      changeColumn(name, unit, (/** @type {ChangedLine} */ line) => line.changes[id]),
    ),
    {
      title: "line",
      kind: "wide",
      value: place,
      show: (line) =>
        element(
          "span",
          { title: line.code ?? "" },
          element("span", "link", place(line)),
          line.isGone && element("span", "tag", "before"),
          element("code", "remark", line.code?.trim()),
        ),
    },
  ];
  const chosen = rows.find((line) => keyOfLine(line) === setting("changed"));
  const table = new Table({ columns, sortedBy: changed[0].name, chosen, onChoose }).show(rows);
  table.element.id = "lines";
  return table.element;
}

/** @param {import("zprof/controls.js").Context} context @param {number} base
 * @param {ChangedLine} line @param {Metric[]} metrics */
export async function bothSources({ index, id }, base, line, metrics) {
  /** @param {"before" | "after"} side @param {number} profile */
  const pane = async (side, profile) => {
    const source = await load("source", profile);
    const { file: path, line: number } = line[side];
    const file = path ? source.paths.indexOf(path) : -1;
    const columns = costColumns(source, index.profiles[profile].metrics).filter(({ title }) =>
      metrics.some(({ name }) => [name, `~${name}`, name === "time" && "cpu"].includes(title)),
    );
    return element(
      "div",
      { id: `${side}-source`, className: "pane" },
      element("h3", { title: path ?? "" }, `${side}: `, element("span", "faint", path)),
      file > 0
        ? listing(source, columns, file, findRow(source, file, number ?? 0))
        : emptyView("No source", "this run has no line of that function"),
    );
  };
  return element(
    "div",
    "pane sources",
    ...(await Promise.all([pane("before", base), pane("after", id)])),
  );
}
