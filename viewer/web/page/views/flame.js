// The flame graph of one metric. The user's code is warm and libraries are cool.
import { linkTo, setting } from "zprof/address.js";
import { inverted, topDown } from "zprof/boxes.js";
import { costThrough } from "zprof/call_tree.js";
import {
  metricChoice,
  mineToggle,
  notRecorded,
  searchBox,
  threadAndRouteChoices,
  toggle,
  toolbar,
} from "zprof/controls.js";
import { loadCosts, notByRoute } from "zprof/costs.js";
import { load } from "zprof/data.js";
import { element, emptyView, labelled, legend, link, palette } from "zprof/dom.js";
import { amount, percent } from "zprof/figures.js";
import { FlameGraph } from "zprof/flame_graph.js";
import { functionsOf, shadeOf } from "zprof/functions.js";
import { hasRange } from "zprof/range.js";

/** @typedef {import("zprof/controls.js").Context} Context */

/** The paths may add up to other than the overview's total: those of the peak are noted only now and
 * then as the heap grows, those of light mode are estimates, and those of what was not freed have
 * the runtime's own blocks too. @param {Context} context */
function totalRemark(context) {
  const { metric } = context;
  if (hasRange(context)) return null;
  const sum = amount(metric.total, metric.unit);
  if (!metric.isRecorded || metric.best === sum) return null;
  const isLive = metric.name.startsWith("live-") && typeof metric.unit === "string";
  const paths = isLive ? "with the runtime's own blocks, the paths" : "the paths";
  return element(
    "span",
    { id: "total", className: "faint" },
    `${metric.best} in all; ${paths} add up to ${sum}`,
  );
}

/** @param {Context} context */
export async function flameView(context) {
  const { id, metric } = context;
  const isInverted = setting("inverted") === "1";
  const bar = toolbar(
    metricChoice(context),
    ...threadAndRouteChoices(context),
    toggle("inverted", "Inverted", "i", isInverted, { zoom: null, range: null }),
    mineToggle(context),
    totalRemark(context),
  );
  if (!metric.isRecorded) return [bar, notRecorded(metric)];

  const [names, costs] = await Promise.all([load("names", id), loadCosts(context, metric)]);
  if (!costs) return [bar, notByRoute(metric)];
  const [functions, { tree, own }] = [functionsOf(names), costs];
  const root = (isInverted ? inverted : topDown)(tree, own);
  if (root.width <= 0)
    return [bar, emptyView(`${metric.name} is 0 here`, "choose another metric, thread or route")];

  /** @param {string} label @param {number} cost */
  const figure = (label, cost) =>
    labelled(label, element("b", {}, amount(cost, metric.unit)), ` ${percent(cost, root.width)}`);
  const colour = palette();
  const graph = new FlameGraph({
    root,
    functions,
    colourOf: (box) =>
      colour(box.parent ? shadeOf(functions[box.id].kind, functions[box.id].brief) : "plain"),
    figuresOf: (box) => [
      figure(isInverted && box.depth === 1 ? "self" : "total", box.width),
      !isInverted && box.parent && figure("self", box.own),
    ],
    linksOf: (info) => [
      info.placeElement(),
      link(linkTo("functions", { function: info.key }), "Callers and callees"),
    ],
  });

  const search = searchBox("Search functions", (query) => {
    graph.search(query);
    const cost = graph.matches && costThrough(tree, own, graph.matches);
    if (!query && graph.matches)
      return `${percent(cost ?? 0, root.width)} in ${graph.foundName ?? "a function that is gone"}`;
    return cost ? `${percent(cost, root.width)} matches` : query && "no match";
  });
  bar.append(legend(["yours-1", "your code"], ["library-1", "libraries"]), search.element);
  return [bar, graph.element, graph.details];
}
