// A metric's costs on the call tree, for the thread and the route that the address names.
import { ownCosts, treeOf } from "zprof/call_tree.js";
import { threadAndRoute } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { emptyView } from "zprof/dom.js";

/** @typedef {import("zprof/data.js").Metric} Metric */

/** Each node's own cost, or null if a route is chosen and the metric is not kept by route.
 * @param {import("zprof/controls.js").Context} context @param {Metric} metric */
export async function loadCosts(context, metric) {
  const { id, isMine } = context;
  const [treePart, rows, { amounts }] = await Promise.all([
    load("tree", id, isMine),
    load("rows", id, isMine, metric.rows),
    load("amounts", id, metric.id),
  ]);
  const { thread, route } = threadAndRoute(context);
  if (route && rows.routes.length === 0 && rows.nodes.length > 0) return null;
  const tree = treeOf(treePart);
  return { tree, own: ownCosts(tree, rows, amounts, thread, route) };
}

/** @param {Metric} metric */
export const notByRoute = (metric) =>
  emptyView(`${metric.name} is not kept by route`, "choose cpu, or another metric");
