// The heap explorer: a snapshot by type, holder or root, or as its dominator tree, or what changed since
// another snapshot. Choosing a type or an object shows who holds it and who allocated it.
import { note, setting } from "zprof/address.js";
import { choice, searchBox, segments, toolbar } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { element, emptyView, fill, labelled, takingKeys } from "zprof/dom.js";
import { amount, baseName, counted } from "zprof/figures.js";
import { functionsOf, matcher } from "zprof/functions.js";
import { Table, amountColumn, changeColumn, changeElement } from "zprof/table.js";
import { dominatorTree } from "zprof/views/heap_dominators.js";
import { STATES, objectsOf } from "zprof/views/heap_objects.js";
import { ObjectPanel } from "zprof/views/heap_panel.js";

/** @typedef {import("zprof/data.js").HeapSum} HeapSum */
/** @typedef {import("zprof/table.js").TableColumn<HeapSum>} SumColumn */
/** @typedef {import("zprof/data.js").Parts["heap_sums"]} Sums */

/** @param {import("zprof/data.js").Profile["snapshots"][number]} snapshot */
const titleOf = ({ uid, title, timeNs }) =>
  `${uid}. ${title ?? "snapshot"}, at ${amount(timeNs, "ns")}`;

/** Every other snapshot, as "profile.snapshot" with its title.
 * @param {import("zprof/controls.js").Context} context @param {number} shown
 * @returns {[string, string][]} */
function otherSnapshots({ index, id }, shown) {
  /** @type {[string, string][]} */
  const all = index.profiles.flatMap(({ path, snapshots }, profile) =>
    snapshots.map(
      (snapshot, i) =>
        /** @type {[string, string]} */ ([
          `${profile}.${i}`,
          (profile === id ? "" : `${baseName(path)}: `) + titleOf(snapshot),
        ]),
    ),
  );
  return all.filter(([place]) => place !== `${id}.${shown}`);
}

/** @param {{bytes: number}[]} sums */
const bytesOf = (sums) => sums.reduce((total, { bytes }) => total + bytes, 0);

/** @param {Sums} sums @param {?HeapSum[]} growth */
function totals({ states }, growth) {
  const figures = states.map(
    ({ blocks, bytes }, state) =>
      blocks > 0 &&
      labelled(
        STATES[state],
        element("b", {}, amount(bytes, "bytes")),
        ` in ${counted(blocks, "block")}`,
      ),
  );
  const change =
    growth && labelled("change", element("b", {}, changeElement(bytesOf(growth), "bytes")));
  return element("div", "details", element("div", "figures", change, ...figures));
}

/** @param {Sums} sums @param {"types" | "holders"} by @param {boolean} isGrowth @returns {SumColumn[]} */
function sumColumns(sums, by, isGrowth) {
  const whole = bytesOf(sums.states);
  const now = new Map(sums[by].map((sum) => [sum.name, sum.bytes]));
  /** @type {SumColumn} */
  const name = {
    title: by === "types" ? "type" : "held through",
    kind: "wide",
    value: (sum) => sum.brief ?? "",
    show: (sum) => element("span", { title: sum.name ?? "" }, sum.brief?.replaceAll(" -> ", " → ")),
  };
  /** @type {SumColumn[]} */
  const figures = isGrowth
    ? [
        changeColumn("size", "bytes", (sum) => sum.bytes),
        changeColumn("blocks", "count", (sum) => sum.blocks),
        amountColumn("size now", "bytes", (sum) => now.get(sum.name) ?? 0, whole),
      ]
    : [
        amountColumn("size", "bytes", (sum) => sum.bytes, whole),
        amountColumn("blocks", "count", (sum) => sum.blocks),
      ];
  if (by === "types" && !isGrowth)
    figures.unshift(amountColumn("retained", "bytes", (sum) => sum.retained, whole));
  return [...figures, name];
}

/** @param {Sums} sums @returns {SumColumn[]} */
function rootColumns(sums) {
  return [
    amountColumn("size", "bytes", (sum) => sum.bytes, bytesOf(sums.states)),
    {
      title: "kept alive by this root, or by these together",
      kind: "wide",
      value: (sum) => sum.brief ?? "",
      show: (sum) => element("span", { title: sum.name ?? "" }, sum.brief),
    },
  ];
}

/** @param {HeapSum[]} rows @param {SumColumn[]} columns @param {?ObjectPanel} panel */
function sumTable(rows, columns, panel) {
  const chosen = rows.find(({ name }) => name === setting("type")) ?? rows[0];
  const onChoose = (/** @type {HeapSum} */ { name }) => {
    note({ type: name, node: null });
    panel?.showType(name);
  };
  const table = new Table({
    columns,
    sortedBy: "size",
    sortKey: "sort",
    ...(panel && { chosen, onChoose }),
  });
  panel?.showType(chosen.name, setting("node"));
  const search = searchBox("Search", (query) => {
    const isMatch = matcher(query);
    table.show(rows.filter(({ name }) => isMatch(name ?? "")));
  });
  return { table: takingKeys(table.element), search: search.element };
}

/** @param {import("zprof/controls.js").Context} context */
export async function heapView(context) {
  const { id, profile } = context;
  if (profile.noSnapshot) return [emptyView("There is no heap snapshot", profile.noSnapshot)];
  const wanted = Number(setting("snapshot") || -1);
  const shown = profile.snapshots[wanted] ? wanted : profile.snapshots.length - 1;
  const others = otherSnapshots(context, shown);
  const since = others.find(([place]) => place === setting("since"))?.[0] ?? "";
  const ways = since ? ["types", "holders"] : ["types", "holders", "roots", "dominators"];
  const by = ways.includes(setting("by")) ? setting("by") : "types";
  const bar = toolbar(
    segments("by", ways, by, { sort: null, search: null }),
    choice(
      "snapshot",
      "Snapshot",
      profile.snapshots.map((each, i) => [i, titleOf(each)]),
      shown,
      { node: null },
    ),
    others.length > 0 &&
      choice("since", "Compared with", [["", "nothing"], ...others], since, { sort: null }),
  );

  const [base, baseSnapshot] = since.split(".").map(Number);
  const [sums, graph, names, growth] = await Promise.all([
    load("heap_sums", id, shown),
    load("heap_graph", id, shown),
    load("names", id),
    since ? load("heap_growth", base, id, shown, baseSnapshot) : null,
  ]);
  const objects = objectsOf(graph);
  const panel = new ObjectPanel(objects, functionsOf(names));
  const split = element("div", "split");
  const key = by === "holders" ? "holders" : "types";
  const rows = by === "roots" ? sums.roots : (growth ?? sums)[key];
  if (rows.length === 0) {
    const nothing = growth ? "Nothing changed" : "The heap is empty";
    fill(
      split,
      emptyView(nothing, "choose another snapshot, or take one with `zprof_snapshot_take()`"),
    );
  } else if (by === "dominators") {
    fill(
      split,
      dominatorTree(objects, (node) => panel.showObject(node)),
      panel.element,
    );
  } else {
    const hasPanel = by === "types";
    const { table, search } = sumTable(
      rows,
      by === "roots" ? rootColumns(sums) : sumColumns(sums, key, growth !== null),
      hasPanel ? panel : null,
    );
    bar.append(search);
    fill(split, table, hasPanel && panel.element);
  }
  return [bar, split, totals(sums, growth && growth.types)];
}
