// A metric's costs on the call tree, for the thread, route and range that the address names.
import { setting } from "zprof/address.js";
import { ownCosts, treeOf } from "zprof/call_tree.js";
import { threadAndRoute } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { emptyView } from "zprof/dom.js";
import { loadAmounts } from "zprof/range.js";

/** @typedef {import("zprof/data.js").Metric} Metric */

/** Each node's own cost, or null if the metric is not kept by the route or range that is chosen.
 * @param {import("zprof/controls.js").Context} context @param {Metric} metric */
export async function loadCosts(context, metric) {
  const { id, isMine } = context;
  const [treePart, rows, amounts] = await Promise.all([
    load("tree", id, isMine),
    load("rows", id, isMine, metric.rows),
    loadAmounts(context, metric),
  ]);
  const { thread, route } = threadAndRoute(context);
  if (!amounts) return null;
  if (route && rows.routes.length === 0 && rows.nodes.length > 0) return null;
  const tree = treeOf(treePart);
  return { tree, own: ownCosts(tree, rows, amounts, thread, route) };
}

/** @param {Metric} metric */
export const notByRoute = (metric) =>
  emptyView(
    `${metric.name} is not kept ${setting("route") ? "by route" : "over time"}`,
    "choose cpu, or another metric",
  );
