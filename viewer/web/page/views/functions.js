// Every function's costs, and the callers and callees of the chosen one.
import { linkTo, note, setting } from "zprof/address.js";
import { accumulated, neighbours, ownCosts, treeOf } from "zprof/call_tree.js";
import { metricChoice, mineToggle, notRecorded, searchBox, toolbar } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { element, emptyView, fill, link, takingKeys } from "zprof/dom.js";
import { counted } from "zprof/figures.js";
import { exactly, functionsOf, matcher, nameElement } from "zprof/functions.js";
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
    value: ({ brief }) => brief,
    show: ({ distinct }) => nameElement(distinct),
  },
  {
    title: "source",
    kind: "text",
    value: ({ place }) => place,
    show: (info) => info.placeElement(),
  },
];

/** @param {Context} context @param {FunctionInfo[]} functions */
async function neighbourPanel({ id, metric, isMine }, functions) {
  const [treePart, rows, { amounts }, { total }] = await Promise.all([
    load("tree", id, isMine),
    load("rows", id, isMine, metric.rows),
    load("amounts", id, metric.id),
    load("totals", id, isMine, metric.id),
  ]);
  const tree = treeOf(treePart);
  const totals = accumulated(tree, ownCosts(tree, rows, amounts));

  /** @param {string} title @param {Map<number, {cost: number}>} costs @param {number} whole */
  const list = (title, costs, whole) => {
    if (costs.size === 0) return element("p", "none", `No ${title}`);
    /** @type {FunctionColumn["show"]} */
    const show = ({ key, distinct }) =>
      element(
        "a",
        { className: "quiet", href: linkTo("functions", { function: key }) },
        nameElement(distinct),
      );
    const cost = (/** @type {FunctionInfo} */ info) => costs.get(info.id)?.cost ?? 0;
    const columns = [
      amountColumn(metric.name, metric.unit, cost, whole),
      { ...NAME_COLUMNS[0], title, show },
    ];
    const table = new Table({ columns, sortedBy: metric.name });
    table.element.id = title;
    return table.show(Array.from(costs.keys(), (neighbour) => functions[neighbour])).element;
  };
  return (/** @type {FunctionInfo} */ info) => {
    const { callers, callees } = neighbours(tree, totals, info.id);
    const search = exactly(info.brief);
    return [
      element("h2", { className: "title", title: info.full }, info.distinct),
      element(
        "div",
        "links",
        info.placeElement(),
        link(linkTo("flame", { search }), "Find in the flame graph"),
      ),
      list("callers", callers, total[info.id]),
      list("callees", callees, total[info.id]),
    ];
  };
}

/** @param {Context} context */
export async function functionsView(context) {
  const { id, profile, metric, isMine } = context;
  const bar = toolbar(metricChoice(context), mineToggle(context));
  if (!metric.isRecorded) return [bar, notRecorded(metric)];

  const others = profile.metrics.filter(
    (other) => other.isRecorded && other !== metric && SHOWN_BESIDE.includes(other.name),
  );
  const [names, { self, total }, ...beside] = await Promise.all([
    load("names", id),
    load("totals", id, isMine, metric.id),
    ...others.map((other) => load("totals", id, isMine, other.id)),
  ]);
  const functions = functionsOf(names);
  const rows = functions.filter(
    (info) => total[info.id] > 0 || beside.some((b) => b.self[info.id] > 0),
  );
  if (rows.length === 0) return [bar, emptyView("No function has a cost", "choose another metric")];

  const panel = element("aside", "panel");
  const describe = await neighbourPanel(context, functions);
  const wanted = setting("function");
  const chosen =
    (wanted && rows.find((info) => [info.key, info.distinct, info.brief].includes(wanted))) ||
    rows.reduce((most, info) => (self[info.id] > self[most.id] ? info : most));
  /** @type {FunctionColumn[]} */
  const figures = [
    amountColumn("self", metric.unit, (info) => self[info.id], metric.total),
    amountColumn("total", metric.unit, (info) => total[info.id], metric.total),
    ...others.map(({ name, unit }, i) =>
      amountColumn(name, unit, (/** @type {FunctionInfo} */ info) => beside[i].self[info.id]),
    ),
  ];
  const onChoose = (/** @type {FunctionInfo} */ info) => {
    note({ function: info.key });
    fill(panel, ...describe(info));
  };
  const columns = [...figures, ...NAME_COLUMNS];
  const table = new Table({ columns, sortedBy: "self", sortKey: "sort", chosen, onChoose });
  fill(panel, ...describe(chosen));

  const search = searchBox("Search functions", (query) => {
    const isMatch = matcher(query);
    const matching = query
      ? rows.filter((info) => isMatch(info.brief) || isMatch(info.place))
      : rows;
    table.show(matching);
    return counted(matching.length, "function");
  });
  bar.append(search.element);
  return [bar, element("div", "split", takingKeys(table.element), panel)];
}
