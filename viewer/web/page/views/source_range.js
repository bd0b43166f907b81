// The part "source" with the costs of the chosen range, summed as in ../../parts/source.c.
import { functionTotals, treeOf } from "zprof/call_tree.js";
import { load } from "zprof/data.js";
import { functionsOf } from "zprof/functions.js";
import { loadCopySites, loadNamed, sumBy } from "zprof/places.js";

/** @typedef {import("zprof/data.js").Parts["source"]} Source */

const TABLES = /** @type {const} */ ([
  ["cpu", "samples"],
  ["wait", "waits"],
  ["allocs", "heap"],
  ["alloc-bytes", "heap"],
  ["copies", "copies"],
]);

/** Each place's row for its line, and for its clause; or 0.
 * @param {Source} source @param {import("zprof/places.js").Places} places
 * @param {import("zprof/functions.js").FunctionInfo[]} functions */
function rowsOfPlaces({ paths, files, lines, clauses, firstClause }, places, functions) {
  /** @type {Map<string, number>} */
  const rows = new Map();
  lines.forEach((line, row) =>
    rows.set(`${line} ${clauses[row - firstClause] ?? "all"} ${paths[files[row]]}`, row),
  );
  /** @param {number} place @param {number | "all"} clause */
  const rowOf = (place, clause) =>
    functions[places.owners[place]].kind === "yours"
      ? (rows.get(`${places.lines[place]} ${clause} ${places.paths[places.files[place]]}`) ?? 0)
      : 0;
  return [
    Uint32Array.from(places.keys, (_, place) => rowOf(place, "all")),
    Uint32Array.from(places.keys, (key, place) => rowOf(place, key)),
  ];
}

/** @param {import("zprof/controls.js").Context} context @returns {Promise<Source>} */
export async function loadSourceOfRange(context) {
  const [source, places, names, { notable }, ...amounts] = await Promise.all([
    load("source", context.id),
    load("places", context.id),
    load("names", context.id),
    loadCopySites(context),
    ...TABLES.map(([name]) => loadNamed(context, name)),
  ]);
  const [lineRows, clauseRows] = rowsOfPlaces(source, places, functionsOf(names));
  /** @param {Float64Array} costs each place's */
  const byRow = (costs) => {
    const sums = sumBy(costs, lineRows, source.lines.length);
    clauseRows.forEach((row, place) => row && (sums[row] += costs[place]));
    return sums;
  };
  const narrowed = { ...source, notableCopies: byRow(notable) };
  TABLES.forEach(([name, table], i) => {
    if (source[name]) narrowed[name] = byRow(sumBy(amounts[i], places[table], lineRows.length));
  });
  const tree = { ...treeOf(places), functions: places.functions.map((place) => lineRows[place]) };
  const own = sumBy(amounts[0], places.nodes, tree.parents.length);
  if (source.withCallees)
    narrowed.withCallees = functionTotals(tree, own, source.lines.length).total;
  return narrowed;
}
