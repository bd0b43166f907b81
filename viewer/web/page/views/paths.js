// The paths of the overview's tables. One of functions leads to its frame in the flame graph. One of
// lines leads to the source, which then shows the path and its figures above the listing.
import { linkTo } from "zprof/address.js";
import { element, labelled } from "zprof/dom.js";
import { hash, offsetIn } from "zprof/functions.js";

/** @typedef {import("zprof/data.js").Link} Link */
/** @typedef {import("zprof/functions.js").FunctionInfo} FunctionInfo */

/** The overview is of the user's code in all threads, and so is what it leads to. */
export const AS_OVERVIEW = { mine: 1, thread: null, route: null };

/** The links of each cell that has any. @param {import("zprof/data.js").Grid} grid */
export function linksByCell({ links }) {
  /** @type {Map<number, Link[]>} */
  const cells = new Map();
  for (const link of links) cells.set(link.cell, [...(cells.get(link.cell) ?? []), link]);
  return cells;
}

/** @param {Link[]} steps @param {FunctionInfo[]} functions */
function keyOf(steps, functions) {
  const text = steps.map(({ id, line, repeats }) => `${functions[id].key}:${line}:${repeats}`);
  return hash(`${steps[0].metric} ${text}`).toString(36);
}

/** An offset in the same binary as its caller's goes without the binary, as in the text reports.
 * @param {string[]} names outermost first */
const withoutRepeats = (names) =>
  names.map((name, i) => {
    const at = offsetIn(name);
    return at && names[i - 1]?.startsWith(name.slice(0, at + 1)) ? name.slice(at) : name;
  });

/** A path says most at its end, so it loses its start where it is too long.
 * @param {string} title @param {import("zprof/dom.js").Child[]} children */
export const pathSpan = (title, ...children) =>
  element("span", { className: "path", title }, element("bdi", { dir: "ltr" }, ...children));

/** @param {Link[]} steps innermost first @param {FunctionInfo[]} functions */
export function pathElement(steps, functions) {
  const [{ metric, rest }] = steps;
  const outermostFirst = [...steps].reverse();
  const isByLine = steps.some(({ path }) => path);
  const names = withoutRepeats(outermostFirst.map(({ id }) => functions[id].distinct));
  const texts = outermostFirst.map(
    ({ line, repeats, isIndirect }, i) =>
      (isIndirect ? "… › " : "") +
      names[i] +
      (line ? `:${line}` : "") +
      (repeats > 1 ? ` ×${repeats}` : ""),
  );
  const title = texts.join(" › ");
  const end = rest && element("span", "faint", rest.replace(" > ", " › "));
  if (!isByLine) {
    const zoom = outermostFirst.flatMap(({ id, repeats }) =>
      Array(repeats).fill(functions[id].key),
    );
    const href = linkTo("flame", { ...AS_OVERVIEW, metric, zoom: zoom.join(".") });
    return pathSpan(title, element("a", { className: "quiet", href }, title), end);
  }
  const path = keyOf(steps, functions);
  const pieces = outermostFirst.flatMap(({ id, path: file, line }, i) => {
    const href = linkTo("source", { ...AS_OVERVIEW, metric, file, line, path });
    const isYours = functions[id].kind === "yours" && line > 0;
    return [i > 0 && " › ", isYours ? element("a", { href }, texts[i]) : texts[i]];
  });
  return pathSpan(title, ...pieces, end);
}

/** The overview's row for the path that `key` names, as a strip; or null.
 * @param {string} key @param {import("zprof/data.js").Parts["summary"]} summary
 * @param {FunctionInfo[]} functions */
export function pathStrip(key, { blocks }, functions) {
  for (const grid of blocks.filter((block) => "cells" in block)) {
    for (const [cell, steps] of linksByCell(grid)) {
      if (steps[0].kind !== "step" || keyOf(steps, functions) !== key) continue;
      const first = cell - (cell % grid.columns.length);
      const figures = grid.columns.map(({ kind, title }, i) => {
        const text = grid.cells[first + i];
        return kind === "figure" && text && labelled(title ?? "", element("b", {}, text));
      });
      return element(
        "div",
        { id: "path", className: "details" },
        element(
          "div",
          "figures",
          element(
            "b",
            {},
            steps[0].metric === "live-bytes" ? "Not freed on this path" : "On this path",
          ),
          ...figures,
        ),
        pathElement(steps, functions),
      );
    }
  }
  return null;
}
