// One of the user's files, with what each line cost.
import { element, withBar } from "zprof/dom.js";
import { amount, percent } from "zprof/figures.js";
import { markChosen, moveAmongRows } from "zprof/table.js";

/** A row is a place in the columns of Source: a line, or from `firstClause` on, a clause of one,
 * whose key is in `clauses`.
 * @typedef {import("zprof/data.js").Parts["source"]} Source */
/** @typedef {import("zprof/data.js").Metric} Metric */
/** @typedef {{title: string, costs: Float64Array, metric: Metric, hint?: string}} CostColumn */

export const COPIES_HINT =
  "Copies are those by constructor, or failing those, bytewise ones of 64 B or more. " +
  "All copies adds the small ones, and those within a constructor's.";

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

/** The columns that the profile has. The first of each metric is the one to rank lines by.
 * @param {Source} source @param {Metric[]} metrics @returns {CostColumn[]} */
export function costColumns(source, metrics) {
  // Sampled time is called cpu only where time is that of calls.
  const hasCpu = metrics.some(({ name }) => name === "cpu");
  return metrics.flatMap((metric) => {
    const { name } = metric;
    const title = (metric.isEstimate ? "~" : "") + name;
    if (name === (hasCpu ? "cpu" : "time") && source.cpu && source.withCallees)
      return [
        { title, costs: source.cpu, metric },
        { title: "with callees", costs: source.withCallees, metric },
      ];
    if (name === "copies" && source.copies) {
      const notable = { title, costs: source.notableCopies, metric, hint: COPIES_HINT };
      const differs = source.copies.some((count, row) => row > 0 && count !== notable.costs[row]);
      return differs
        ? [notable, { ...notable, title: `all ${title}`, costs: source.copies }]
        : [notable];
    }
    const costs = (name === "wait" || name === "allocs" || name === "alloc-bytes") && source[name];
    return costs ? [{ title, costs, metric }] : [];
  });
}

/** @param {CostColumn} column @param {number} row */
function costCell({ title: heading, costs, metric }, row) {
  if (costs[row] === 0) return element("td");
  const title = `${percent(costs[row], metric.total)} of all`;
  const cell = element("td", { className: "figure", title }, amount(costs[row], metric.unit));
  cell.dataset.title = heading; // a narrow window has no row of titles
  return withBar(cell, Math.sqrt(costs[row] / metric.total));
}

/** The row of a line, or of its clause if that has one; or -1.
 * @param {Source} source @param {number} file @param {number} line */
export function findRow({ files, lines, clauses, firstClause }, file, line, clause = 0) {
  const rows = [...lines.keys()].filter(
    (row) => row > 0 && files[row] === file && lines[row] === line,
  );
  return rows.find((row) => clauses[row - firstClause] === clause) ?? rows[0] ?? -1;
}

/** @param {Source} source @param {CostColumn[]} columns @param {number} file
 * @param {number} chosen a row @param {(row: number) => void} [onChoose] */
export function listing(source, columns, file, chosen, onChoose) {
  const { files, lines, texts, firstClause } = source;
  const rows = [...lines.keys()].filter((row) => row > 0 && files[row] === file);
  // What is on no known line comes last.
  rows.sort((a, b) => (lines[a] || 2 ** 32) - (lines[b] || 2 ** 32) || a - b);
  const body = element("tbody");
  rows.forEach((row, i) => {
    const isClause = row >= firstClause;
    const cells = columns.map((column) => costCell(column, row));
    const code =
      lines[row] || isClause ? highlighted(texts[row]) : element("i", "faint", "on no known line");
    const number = element("td", "figure number", isClause ? "↳" : String(lines[row] || ""));
    const line = element(
      "tr",
      isClause ? "clause" : "",
      ...cells,
      number,
      element("td", "code", code),
    );
    line.classList.toggle("after-gap", i > 0 && ![0, 1].includes(lines[row] - lines[rows[i - 1]]));
    line.classList.toggle("chosen", row === chosen);
    line.onclick = () => {
      markChosen(line);
      onChoose?.(row);
    };
    body.append(line);
  });
  const head = element(
    "tr",
    {},
    ...columns.map(({ title, hint }) =>
      element("th", { className: "figure", title: hint ?? "" }, title),
    ),
    element("th", "figure", "line"),
    element("th", "code"),
  );
  const table = element("table", "listing", element("thead", {}, head), body);
  const scroller = element("div", { className: "scroller", tabIndex: 0 }, table);
  scroller.onkeydown = (event) => moveAmongRows(body, event);
  return scroller;
}
