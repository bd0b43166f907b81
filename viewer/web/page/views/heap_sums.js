// The tables of a snapshot by type, holder or root, or of what changed since another. The panel splits
// a type by its holders, or a holder by its types, and lists the objects that are of both.
import { note, setting } from "zprof/address.js";
import { element } from "zprof/dom.js";
import { Table, amountColumn, changeColumn } from "zprof/table.js";

/** @typedef {import("zprof/data.js").HeapSum} HeapSum */
/** @typedef {import("zprof/table.js").TableColumn<HeapSum>} SumColumn */
/** @typedef {"types" | "holders" | "roots"} Way */
/**
 * @typedef {object} Heap
 * @property {import("zprof/data.js").Parts["heap_sums"]} sums
 * @property {?import("zprof/data.js").Parts["heap_growth"]} growth
 * @property {import("zprof/views/heap_objects.js").HeapObjects} objects
 * @property {import("zprof/views/heap_panel.js").ObjectPanel} panel
 * @property {number} basePlace of an earlier snapshot of the same run that is compared with, or -1
 */

/** For each way: its column's title, and its key in the address. */
const WAYS = {
  types: { title: "type", key: "type" },
  holders: { title: "held through", key: "holder" },
  roots: { title: "kept alive by this root, or by these together", key: "root" },
};

/** @param {{bytes: number}[]} sums */
export const bytesOf = (sums) => sums.reduce((total, { bytes }) => total + bytes, 0);

/** @param {HeapSum} sum */
const shownName = ({ brief }) => brief?.replaceAll(" -> ", " → ") ?? "";

/** @param {Way} by @returns {SumColumn} */
const nameColumn = (by) => ({
  title: WAYS[by].title,
  kind: "wide",
  value: shownName,
  show: (sum) => element("span", { title: sum.name ?? "" }, shownName(sum)),
});

/** @param {boolean} isGrowth @param {number} [whole] @returns {SumColumn[]} */
const sizeColumns = (isGrowth, whole) =>
  isGrowth
    ? [
        changeColumn("size", "bytes", (sum) => sum.bytes),
        changeColumn("blocks", "count", (sum) => sum.blocks),
      ]
    : [
        amountColumn("size", "bytes", (sum) => sum.bytes, whole),
        amountColumn("blocks", "count", (sum) => sum.blocks),
      ];

/** @param {Heap} heap @param {Way} by @returns {SumColumn[]} */
function columnsOf({ sums, growth }, by) {
  const whole = bytesOf(sums.states);
  const now = new Map(sums[by].map((sum) => [sum.name, sum.bytes]));
  const figures = sizeColumns(growth !== null, whole).slice(0, by === "roots" ? 1 : 2);
  if (growth)
    figures.push(amountColumn("size now", "bytes", (sum) => now.get(sum.name) ?? 0, whole));
  else if (by === "types")
    figures.unshift(amountColumn("retained", "bytes", (sum) => sum.retained, whole));
  return [...figures, nameColumn(by)];
}

/** The row that the address names, or else the one with the largest size or change.
 * @param {HeapSum[]} rows @param {Way} by */
const wantedRow = (rows, by) =>
  rows.find(({ name }) => name === setting(WAYS[by].key)) ??
  rows.reduce((most, row) => (Math.abs(row.bytes) > Math.abs(most.bytes) ? row : most), rows[0]);

/** Where snapshots of one run are compared, these are the new objects if there are any.
 * @param {Heap} heap @param {?string} type @param {?string} holder */
function objectsOfBoth({ objects, basePlace }, type, holder) {
  const all = objects.bySize.filter(
    (node) =>
      objects.isBlock(node) &&
      objects.typeOf(node).name === type &&
      objects.holderOf(node) === holder,
  );
  const fresh = all.filter(
    (node) => basePlace >= 0 && objects.graph.firstSnapshots[node] > basePlace,
  );
  return fresh.length > 0
    ? { title: "new objects", nodes: fresh }
    : { title: "largest objects", nodes: all };
}

/** @param {Heap} heap @param {"types" | "holders"} by @param {HeapSum} row */
function showParts(heap, by, row) {
  const [other, ours] =
    by === "types" ? /** @type {const} */ (["holders", 0]) : /** @type {const} */ (["types", 1]);
  const parts = (heap.growth ?? heap.sums).pairs.flatMap((pair) => {
    const [names, briefs] = [pair.name, pair.brief].map((text) => text?.split("\n") ?? []);
    return names[ours] === row.name
      ? [{ ...pair, name: names[1 - ours], brief: briefs[1 - ours] }]
      : [];
  });
  const table = new Table({
    columns: [...sizeColumns(heap.growth !== null), nameColumn(other)],
    sortedBy: "size",
    chosen: wantedRow(parts, other),
    onChoose: ({ name }) => note({ [WAYS[by].key]: row.name, [WAYS[other].key]: name, node: null }),
    onMark: (part) => {
      const [type, holder] = by === "types" ? [row, part] : [part, row];
      const { title, nodes } = objectsOfBoth(heap, type?.name ?? null, holder?.name ?? null);
      heap.panel.showList(title, nodes);
    },
  });
  table.element.id = "parts";
  heap.panel.setHeading(table.element);
  table.show(parts);
}

/** @param {Heap} heap @param {Way} by @param {HeapSum[]} rows */
export function sumTable(heap, by, rows) {
  const table = new Table({
    columns: columnsOf(heap, by),
    sortedBy: "size",
    sortKey: "sort",
    ...(by !== "roots" && {
      chosen: wantedRow(rows, by),
      onChoose: ({ name }) => note({ type: null, holder: null, [WAYS[by].key]: name, node: null }),
      onMark: (row) => (row ? showParts(heap, by, row) : heap.panel.clear()),
    }),
  });
  return {
    element: table.element,
    /** @param {(text: string) => boolean} isMatch */
    filter: (isMatch) =>
      table.show(rows.filter((row) => isMatch(shownName(row)) || isMatch(row.name ?? ""))),
  };
}
