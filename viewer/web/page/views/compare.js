// Two profiles as one flame graph: red grew, blue shrank. A stack is as wide as the larger of its
// two costs, so what has gone is still to be seen.
import { go, linkTo, setting } from "zprof/address.js";
import { topDown } from "zprof/boxes.js";
import { accumulated, treeOf } from "zprof/call_tree.js";
import { choice, metricChoice, mineToggle, searchBox, toolbar } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { element, emptyView, labelled, legend, link, palette } from "zprof/dom.js";
import { amount, percent } from "zprof/figures.js";
import { FlameGraph } from "zprof/flame_graph.js";
import { functionsOf, nameElement } from "zprof/functions.js";
import { warningList } from "zprof/notices.js";
import { Table, amountColumn, changeColumn, changeElement } from "zprof/table.js";
import { bothSources, changedLineTable, keyOfLine } from "zprof/views/compare_lines.js";

/** @typedef {import("zprof/data.js").Parts["changes"]} Changes */
/** @typedef {import("zprof/data.js").Metric} Metric */
/** @typedef {import("zprof/functions.js").FunctionInfo} FunctionInfo */

const SHADES = 8;

/** From the plain colour to the full red or blue. @param {string} plain @param {string} full */
function shades(plain, full) {
  const channels = (/** @type {string} */ hex) =>
    [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const [from, to] = [channels(plain), channels(full)];
  return Array.from(
    { length: SHADES + 1 },
    (_, shade) => `rgb(${from.map((start, i) => start + ((to[i] - start) * shade) / SHADES)})`,
  );
}

/** @param {import("zprof/call_tree.js").Tree} tree @param {Changes} changes
 * @param {FunctionInfo[]} functions @param {Metric} metric
 * @param {(info: FunctionInfo) => import("zprof/dom.js").Child[]} linksOf */
function changeGraph(tree, changes, functions, { unit }, linksOf) {
  const [before, after] = [accumulated(tree, changes.before), accumulated(tree, changes.after)];
  const colour = palette();
  const [reds, blues] = ["box-more", "box-less"].map((full) =>
    shades(colour("plain"), colour(full)),
  );
  /** @param {number} node */
  const figuresAt = (node) => {
    const difference = after[node] - before[node];
    const share = !before[node]
      ? "new"
      : !after[node]
        ? "gone"
        : percent(Math.abs(difference), before[node]);
    return [
      labelled("before", element("b", {}, amount(before[node], unit))),
      labelled("after", element("b", {}, amount(after[node], unit))),
      labelled("change", changeElement(difference, unit), difference !== 0 && ` (${share})`),
      difference !== 0 &&
        changes.isNoise[node] > 0 &&
        element("i", "faint", "within sampling noise"),
    ];
  };
  const root = topDown(
    tree,
    changes.before.map((cost, node) => Math.max(cost, changes.after[node])),
  );
  if (root.width <= 0) return null;
  return new FlameGraph({
    root,
    functions,
    colourOf: ({ node }) => {
      const difference = changes.isNoise[node] ? 0 : after[node] - before[node];
      const strength = Math.sqrt(Math.abs(difference) / Math.max(before[node], after[node]));
      return (difference > 0 ? reds : blues)[Math.ceil(strength * SHADES)];
    },
    figuresOf: ({ node }) => figuresAt(node),
    linksOf,
  });
}

/** @param {Changes} changes @param {FunctionInfo[]} functions @param {Metric} metric
 * @param {(info: FunctionInfo) => void} onChoose */
function changeTable({ selfBefore, selfAfter, isSelfNoise }, functions, { unit }, onChoose) {
  const rows = functions.filter(({ id }) => selfBefore[id] !== selfAfter[id] && !isSelfNoise[id]);
  const noisy = functions.some(({ id }) => selfBefore[id] !== selfAfter[id] && isSelfNoise[id]);
  /** @type {import("zprof/table.js").TableColumn<FunctionInfo>[]} */
  const columns = [
    changeColumn("self change", unit, ({ id }) => selfAfter[id] - selfBefore[id]),
    amountColumn("after", unit, ({ id }) => selfAfter[id]),
    {
      title: "function",
      kind: "wide",
      value: ({ distinct }) => distinct,
      show: ({ distinct }) => nameElement(distinct),
    },
  ];
  const chosen = rows.find(({ key }) => key === setting("find"));
  const table = new Table({ columns, sortedBy: "self change", chosen, onChoose });
  table.element.id = "functions";
  return [
    rows.length > 0 && table.show(rows).element,
    rows.length === 0 && !noisy && element("p", "none", "No function's own cost changed."),
    noisy && element("p", "none", "Changes within sampling noise are not listed, and are grey."),
  ];
}

/** A function's links lead to the later profile, unless only the earlier has it.
 * @param {number} base @param {FunctionInfo[]} later */
function functionLinks(base, later) {
  const keys = new Set(later.map(({ key }) => key));
  return (/** @type {FunctionInfo} */ info) => {
    /** @type {import("zprof/address.js").Changes} */
    const where = keys.has(info.key) ? {} : { profile: base };
    return [
      info.placeElement(info.path, info.line, where),
      link(linkTo("functions", { ...where, function: info.key }), "Callers and callees"),
    ];
  };
}

/** @param {import("zprof/controls.js").Context} context */
export async function compareView(context) {
  const { index, id, metric, isMine } = context;
  const others = [...index.profiles.keys()].filter((other) => other !== id);
  if (others.length === 0) {
    const remedy =
      "run `zprof ui BEFORE AFTER`, or write a page with `zprof diff BEFORE AFTER --html`";
    return [emptyView("There is no second profile", remedy)];
  }
  const base = others.find((other) => String(other) === setting("before")) ?? others[0];
  const bar = toolbar(
    choice(
      "before",
      "Compared with",
      others.map((other) => [other, index.profiles[other].path]),
      base,
      { range: null, changed: null },
    ),
    metricChoice(context),
    mineToggle(context),
  );
  const comparison = await load("comparison", base, id);
  const refusal = comparison.refusal ?? comparison.lacks[metric.id];
  if (refusal) return [bar, emptyView("These cannot be compared", refusal)];

  const [treePart, changes, { lines }, names] = await Promise.all([
    load("joint_tree", base, id, isMine),
    load("changes", base, id, isMine, metric.id),
    load("changed_lines", base, id),
    load("names", id),
  ]);
  const functions = functionsOf(comparison);
  const linksOf = functionLinks(base, functionsOf(names));
  const graph = changeGraph(treeOf(treePart), changes, functions, metric, linksOf);
  if (!graph) return [bar, emptyView(`${metric.name} is 0 in both`, "choose another metric")];

  const metrics = [
    ...new Set([metric, ...context.profile.metrics.filter(({ name }) => name === "allocs")]),
  ];
  const panel = element(
    "aside",
    "panel changes",
    changedLineTable(lines, metrics, (line) => go({ changed: keyOfLine(line), find: null })),
    ...changeTable(changes, functions, metric, ({ key }) =>
      go({ find: key, search: null, changed: null }),
    ),
  );
  const verdict = comparison.verdicts[metric.id];
  const warnings = element(
    "div",
    "notices",
    verdict !== "" && element("p", "aside", verdict),
    ...warningList(comparison.warnings),
  );
  const line = lines.find((each) => keyOfLine(each) === setting("changed"));
  if (line) {
    bar.append(element("button", { onclick: () => go({ changed: null }) }, "Back to the graph"));
    panel.firstElementChild?.classList.add("takes-keys");
    return [
      warnings,
      bar,
      element("div", "split", await bothSources(context, base, line, metrics), panel),
    ];
  }
  const search = searchBox("Search functions", (query) => {
    graph.search(query);
    return query ? "" : graph.foundName;
  });
  bar.append(legend(["box-more", "more"], ["box-less", "less"]), search.element);
  const split = element("div", "split", element("div", "pane", graph.element), panel);
  return [warnings, bar, split, graph.details];
}
