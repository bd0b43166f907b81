// The flame graph of one metric. The user's code is warm and libraries are cool.
import { linkTo, setting } from "zprof/address.js";
import { inverted, topDown } from "zprof/boxes.js";
import { costThrough, ownCosts, treeOf } from "zprof/call_tree.js";
import {
  choice,
  metricChoice,
  mineToggle,
  notRecorded,
  searchBox,
  toggle,
  toolbar,
} from "zprof/controls.js";
import { load } from "zprof/data.js";
import { element, emptyView, labelled, legend, link, palette } from "zprof/dom.js";
import { amount, percent } from "zprof/figures.js";
import { FlameGraph } from "zprof/flame_graph.js";
import { functionsOf, shadeOf } from "zprof/functions.js";

/** @typedef {import("zprof/controls.js").Context} Context */

/** @param {Context} context */
function threadAndRouteChoices({ profile }) {
  /** @param {string} key @param {string} label @param {[number, string][]} options */
  const among = (key, label, options) =>
    choice(key, label, [["", "all"], ...options], setting(key), { range: null });
  /** @type {[number, string][]} */
  const threads = profile.threads.map(({ id, name, tid, count }) => [
    id,
    `${name ?? "thread"} (${count > 1 ? `${count} threads` : tid})`,
  ]);
  /** @type {[number, string][]} */
  const routes = profile.routes.map(({ id, name }) => [id, name]);
  return [
    threads.length > 1 && among("thread", "Thread", threads),
    routes.length > 0 && among("route", "Route", routes),
  ];
}

/** @param {Context} context */
export async function flameView(context) {
  const { id, metric, isMine } = context;
  const isInverted = setting("inverted") === "1";
  const bar = toolbar(
    metricChoice(context),
    ...threadAndRouteChoices(context),
    toggle("inverted", "Inverted", "i", isInverted, { zoom: null, range: null }),
    mineToggle(context),
  );
  if (!metric.isRecorded) return [bar, notRecorded(metric)];

  const [names, treePart, rows, { amounts }] = await Promise.all([
    load("names", id),
    load("tree", id, isMine),
    load("rows", id, isMine, metric.rows),
    load("amounts", id, metric.id),
  ]);
  const [functions, tree] = [functionsOf(names), treeOf(treePart)];
  if (setting("route") && rows.routes.length === 0 && rows.nodes.length > 0)
    return [bar, emptyView(`${metric.name} is not kept by route`, "choose cpu, or another metric")];
  const own = ownCosts(tree, rows, amounts, Number(setting("thread")), Number(setting("route")));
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
    return cost ? `${percent(cost, root.width)} matches` : query && "no match";
  });
  bar.append(legend(["yours-1", "your code"], ["library-1", "libraries"]), search.element);
  return [bar, graph.element, graph.details];
}
