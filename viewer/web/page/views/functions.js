// Every function's costs, and the callers and callees of the chosen one.
import { linkHere, linkTo, note, setting } from "zprof/address.js";
import { accumulated, functionTotals, neighbours } from "zprof/call_tree.js";
import {
  metricChoice,
  mineToggle,
  notRecorded,
  searchBox,
  threadAndRouteChoices,
  toolbar,
} from "zprof/controls.js";
import { loadCosts, notByRoute } from "zprof/costs.js";
import { load } from "zprof/data.js";
import { element, emptyView, fill, link, takingKeys, warning } from "zprof/dom.js";
import { counted } from "zprof/figures.js";
import { findByKey, functionsOf, matcher, nameElement } from "zprof/functions.js";
import { hasRange, sumOf } from "zprof/range.js";
import { Table, amountColumn } from "zprof/table.js";

/** @typedef {import("zprof/controls.js").Context} Context */
/** @typedef {import("zprof/functions.js").FunctionInfo} FunctionInfo */
/** @typedef {import("zprof/table.js").TableColumn<FunctionInfo>} FunctionColumn */

const SHOWN_BESIDE = ["time", "calls", "allocs", "copies"];

/** @type {FunctionColumn[]} */
const NAME_COLUMNS = [
  {
    title: "function",
    kind: "wide",
    value: ({ distinct }) => distinct,
    show: ({ distinct }) => nameElement(distinct),
  },
  {
    title: "source",
    kind: "text",
    value: ({ place }) => place,
    show: (info) => info.placeElement(),
  },
];

/** @typedef {import("zprof/data.js").Metric} Metric */
/** @typedef {NonNullable<Awaited<ReturnType<typeof loadCosts>>>} Costs */

/** @param {Costs} costs @param {Metric} metric @param {FunctionInfo[]} functions
 * @param {Float64Array} total each function's */
function neighbourPanel({ tree, own }, metric, functions, total) {
  const totals = accumulated(tree, own);

  /** @param {string} id @param {string} title @param {Map<number, {cost: number}>} costs
   * @param {number} [whole] */
  const list = (id, title, costs, whole) => {
    if (costs.size === 0) return element("p", "none", `No ${title}`);
    /** @type {FunctionColumn["show"]} */
    const show = ({ key, distinct, place }) => {
      const href = linkHere({ function: key, search: null });
      const made = element("a", { className: "quiet", title: place, href }, nameElement(distinct));
      // The order may have changed since the link was made.
      made.onclick = () => void (made.href = linkHere({ function: key, search: null }));
      return made;
    };
    const cost = (/** @type {FunctionInfo} */ info) => costs.get(info.id)?.cost ?? 0;
    const columns = [
      amountColumn(metric.name, metric.unit, cost, whole),
      { ...NAME_COLUMNS[0], title, show },
    ];
    const table = new Table({ columns, sortedBy: metric.name });
    table.element.id = id;
    return table.show(Array.from(costs.keys(), (neighbour) => functions[neighbour])).element;
  };
  return (/** @type {FunctionInfo} */ info) => {
    const { callers, recursive, callees } = neighbours(tree, totals, info.id);
    return [
      element("h2", { className: "title", title: info.full }, info.distinct),
      element(
        "div",
        "links",
        info.placeElement(),
        link(linkTo("flame", { find: info.key }), "Find in the flame graph"),
      ),
      list("callers", "callers", callers, total[info.id]),
      recursive.size > 0 && list("recursive", "of that, called again by", recursive),
      list("callees", "callees", callees, total[info.id]),
    ];
  };
}

/** Each function's costs. Those of the whole profile come summed, which saves loading their rows.
 * @param {Context} context @param {Metric} metric @param {number} count of functions */
async function totalsOf(context, metric, count) {
  if (!setting("thread") && !setting("route") && !hasRange(context))
    return load("totals", context.id, context.isMine, metric.id);
  const costs = await loadCosts(context, metric);
  return costs && functionTotals(costs.tree, costs.own, count);
}

/** @param {Context} context */
export async function functionsView(context) {
  const { id, profile, metric } = context;
  const bar = toolbar(
    metricChoice(context),
    ...threadAndRouteChoices(context),
    mineToggle(context),
  );
  if (!metric.isRecorded) return [bar, notRecorded(metric)];

  const [names, costs] = await Promise.all([load("names", id), loadCosts(context, metric)]);
  const functions = functionsOf(names);
  const others = profile.metrics.filter(
    (other) => other.isRecorded && other !== metric && SHOWN_BESIDE.includes(other.name),
  );
  const [main, ...beside] = await Promise.all(
    [metric, ...others].map((each) => totalsOf(context, each, functions.length)),
  );
  if (!costs || !main) return [bar, notByRoute(metric)];
  const { self, total } = main;
  const rows = functions.filter(
    (info) => total[info.id] > 0 || beside.some((other) => other && other.self[info.id] > 0),
  );
  if (rows.length === 0) return [bar, emptyView("No function has a cost", "choose another metric")];

  const panel = element("aside", "panel");
  const describe = neighbourPanel(costs, metric, functions, total);
  const wanted = setting("function");
  const found = wanted ? findByKey(wanted, rows, (info) => info) : undefined;
  const whole = sumOf(self);
  /** @type {FunctionColumn[]} */
  const figures = [
    amountColumn("self", metric.unit, (info) => self[info.id], whole),
    amountColumn("total", metric.unit, (info) => total[info.id], whole),
    ...others.flatMap(({ name, unit }, i) => {
      const own = beside[i]?.self;
      const title = name === "calls" ? name : `self ${name}`;
      return own
        ? [amountColumn(title, unit, (/** @type {FunctionInfo} */ info) => own[info.id])]
        : [];
    }),
  ];
  const table = new Table({
    columns: [...figures, ...NAME_COLUMNS],
    sortedBy: "self",
    sortKey: "sort",
    chosen: found ?? rows.reduce((most, info) => (self[info.id] > self[most.id] ? info : most)),
    onChoose: (info) => note({ function: info.key }),
    onMark: (info) => fill(panel, ...(info ? describe(info) : [])),
  });

  const search = searchBox("Search functions", (query) => {
    const isMatch = matcher(query);
    const matching = rows.filter((info) => !query || isMatch(info.distinct) || isMatch(info.place));
    table.show(matching);
    return counted(matching.length, "function");
  });
  bar.append(search.element);
  const lost = wanted && !found ? [warning("the function that was chosen has no cost here")] : [];
  return [bar, ...lost, element("div", "split", takingKeys(table.element), panel)];
}
