// The leaks of a snapshot, by the stack that allocated them and their type, as in the heap's report.
import { note, setting } from "zprof/address.js";
import { Table, amountColumn } from "zprof/table.js";
import { pathSpan } from "zprof/views/paths.js";

/** @typedef {import("zprof/data.js").Leak} Leak */

/** @param {import("zprof/views/heap_objects.js").HeapObjects} objects
 * @param {import("zprof/functions.js").FunctionInfo[]} functions
 * @param {import("zprof/views/heap_panel.js").ObjectPanel} panel */
export function leakTable(objects, functions, panel) {
  const { leaks, leakIds } = objects.graph;
  /** Each leak's blocks, largest first. @type {number[][]} */
  const blocks = [[], ...leaks.map(() => [])];
  for (const node of objects.bySize) blocks[leakIds[node]].push(node);
  const typeOf = (/** @type {Leak} */ { id }) => objects.typeOf(blocks[id][0]).brief ?? "";
  /** The user's frames, if there are any. */
  const paths = blocks.map(([node]) => {
    const stack = objects.stackOf(node ?? 0).reverse();
    const own = stack.filter(({ id }) => functions[id].kind === "yours");
    return (own.length > 0 ? own : stack)
      .map(({ id, line }) => functions[id].distinct + (line ? `:${line}` : ""))
      .join(" › ");
  });
  /** @type {import("zprof/table.js").TableColumn<Leak>[]} */
  const columns = [
    amountColumn("direct", "bytes", ({ direct }) => direct),
    amountColumn("indirect", "bytes", ({ indirect }) => indirect),
    amountColumn("blocks", "count", (leak) => leak.blocks),
    { title: "type", kind: "wide", value: typeOf, show: typeOf },
    {
      title: "allocated at",
      kind: "wide",
      value: ({ id }) => paths[id],
      show: ({ id }) => pathSpan(paths[id], paths[id]),
    },
  ];
  const table = new Table({
    columns,
    sortedBy: "direct",
    sortKey: "sort",
    chosen: leaks[Number(setting("leak")) - 1] ?? leaks[0],
    onChoose: ({ id }) => note({ leak: id, node: null }),
    onMark: (leak) => (leak ? panel.showList("leaked objects", blocks[leak.id]) : panel.clear()),
  });
  return {
    element: table.element,
    /** @param {(text: string) => boolean} isMatch */
    filter: (isMatch) =>
      table.show(leaks.filter((leak) => isMatch(typeOf(leak)) || isMatch(paths[leak.id]))),
  };
}
