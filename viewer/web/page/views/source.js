// The user's source, with what each line cost.
import { note, setting } from "zprof/address.js";
import { choice, toolbar } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { element, emptyView, fill, takingKeys, withBar } from "zprof/dom.js";
import { amount, baseName, percent } from "zprof/figures.js";
import { Table, amountColumn, markChosen, moveAmongRows } from "zprof/table.js";

/** @typedef {import("zprof/data.js").Parts["source"]} Source */
/** @typedef {import("zprof/data.js").Metric} Metric */
/** A row is a line's place in the columns of Source.
 * @typedef {import("zprof/table.js").TableColumn<number>} LineColumn */
/** @typedef {{title: string, costs: Float64Array, metric: Metric}} CostColumn */

const KEYWORDS =
  "auto bool break case catch char class const constexpr continue default delete do double else " +
  "enum extern false float for goto if inline int long namespace new nullptr operator return " +
  "short signed sizeof static struct switch template this throw true try typedef typename union " +
  "unsigned using void volatile while";
const TOKENS = new RegExp(
  String.raw`(\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?: .*|\/|$))|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\b\d[\w.]*)|` +
    String.raw`(^\s*#\s*\w+|\b(?:${KEYWORDS.replaceAll(" ", "|")})\b)`,
);

/** Colours one line by itself, since the profile may not have its neighbours. @param {string} text */
function highlighted(text) {
  const classes = ["", "comment", "literal", "keyword"];
  const pieces = text
    .split(TOKENS)
    .map((piece, i) => (piece && i % 4 ? element("span", classes[i % 4], piece) : piece));
  return element("code", {}, ...pieces);
}

/** @param {Source} source @param {Metric[]} metrics @returns {CostColumn[]} */
function costColumns(source, metrics) {
  return metrics.flatMap((metric) => {
    const [self, total] = [source[`self ${metric.name}`], source[`total ${metric.name}`]];
    if (!self || !total) return [];
    const own = { title: (metric.isEstimate ? "~" : "") + metric.name, costs: self, metric };
    return metric.name === "time" ? [{ title: "with callees", costs: total, metric }, own] : [own];
  });
}

/** @param {CostColumn} column @param {number} row */
function costCell({ costs, metric }, row) {
  if (costs[row] === 0) return element("td");
  const title = `${percent(costs[row], metric.total)} of all`;
  const cell = element("td", { className: "figure", title }, amount(costs[row], metric.unit));
  return withBar(cell, Math.sqrt(costs[row] / metric.total));
}

/** @param {Source} source @param {CostColumn[]} columns @param {number} file @param {number} chosenLine */
function listing(source, columns, file, chosenLine) {
  const { files, lines, texts } = source;
  const rows = [...lines.keys()].filter((row) => row > 0 && files[row] === file);
  rows.sort((a, b) => lines[a] - lines[b]);
  const body = element("tbody");
  rows.forEach((row, i) => {
    const cells = columns.map((column) => costCell(column, row));
    const code = lines[row] ? highlighted(texts[row]) : element("i", "faint", "on no known line");
    const number = element("td", "figure number", String(lines[row] || ""));
    const line = element("tr", {}, ...cells, number, element("td", "code", code));
    line.classList.toggle("after-gap", i > 0 && lines[row] > lines[rows[i - 1]] + 1);
    line.classList.toggle("chosen", lines[row] === chosenLine);
    line.onclick = () => {
      markChosen(line);
      note({ file: source.paths[file], line: lines[row] });
    };
    body.append(line);
  });
  const titles = [...columns.map(({ title }) => title), "line"];
  const head = element(
    "tr",
    {},
    ...titles.map((title) => element("th", "figure", title)),
    element("th", "code"),
  );
  const table = element("table", "listing", element("thead", {}, head), body);
  const scroller = takingKeys(element("div", "scroller", table));
  scroller.onkeydown = (event) => moveAmongRows(body, event);
  return scroller;
}

/** @param {Source} source @param {Metric} metric @param {(row: number) => void} onChoose */
function hottestLines(source, metric, onChoose) {
  const costs = source[`self ${metric.name}`] ?? source.lines.map(() => 0);
  const place = (/** @type {number} */ row) =>
    `${baseName(source.paths[source.files[row]])}:${source.lines[row]}`;
  /** @type {LineColumn[]} */
  const columns = [
    {
      ...amountColumn(metric.name, metric.unit, (row) => costs[row]),
      show: (row) => percent(costs[row], metric.total),
    },
    {
      title: "hottest lines",
      kind: "wide",
      value: place,
      show: (row) => element("span", "place", place(row)),
    },
  ];
  const rows = [...costs.keys()].filter((row) => source.lines[row] > 0 && costs[row] > 0);
  const table = new Table({ columns, sortedBy: metric.name, onChoose }).show(rows);
  return { element: table.element, rows };
}

/** @param {import("zprof/controls.js").Context} context */
export async function sourceView({ id, profile, metric }) {
  const source = await load("source", id);
  const { paths, files, lines, texts } = source;
  if (lines.length <= 1)
    return [
      emptyView("There are no source lines", "build the program with `-g`, and run it again"),
    ];
  const metrics = profile.metrics.filter(({ name }) => source[`self ${name}`]);
  const ranked = metrics.includes(metric)
    ? metric
    : (metrics.find(({ total }) => total > 0) ?? metric);
  const columns = costColumns(source, metrics);

  const bar = toolbar();
  const pane = element("div", "pane");
  /** @param {number} file @param {number} line */
  const show = (file, line) => {
    /** @type {[string, string][]} */
    const options = paths.slice(1).map((path) => [path, baseName(path)]);
    const hasText = texts.some((text, row) => text && files[row] === file);
    const remark = hasText
      ? "A line's cost includes the libraries that it calls."
      : "The profile has no text of this file: it was missing or changed, or --no-source left it out.";
    fill(
      bar,
      choice(
        "metric",
        "Hottest by",
        metrics.map(({ name }) => [name, name]),
        ranked.name,
        { file: null, line: null },
      ),
      choice("file", "File", options, paths[file], { line: null }),
      element("span", "faint", remark),
    );
    fill(pane, listing(source, columns, file, line));
    requestAnimationFrame(() => pane.querySelector(".chosen")?.scrollIntoView({ block: "center" }));
  };
  const hottest = hottestLines(source, ranked, (row) => {
    note({ file: paths[files[row]], line: lines[row] });
    show(files[row], lines[row]);
  });

  // A link from the overview knows only the end of the path.
  const [wanted, line] = [setting("file"), Number(setting("line"))];
  const isWanted = paths.map((path) => !wanted || `/${path}`.endsWith(`/${wanted}`));
  const candidates = [...hottest.rows, ...lines.keys()].filter(
    (row) => row > 0 && isWanted[files[row]],
  );
  const first = candidates.find((row) => lines[row] === line) ?? candidates[0];
  if (first) show(files[first], line || lines[first]);
  else {
    show(files[1], 0);
    fill(
      pane,
      emptyView(
        `${wanted} is not among your sources`,
        "the profile holds the text of your own code only",
      ),
    );
  }
  return [bar, element("div", "split", element("aside", "panel narrow", hottest.element), pane)];
}
