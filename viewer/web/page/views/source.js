// The user's source: the hottest lines, and the file of the chosen one.
import { note, setting } from "zprof/address.js";
import { choice, toolbar } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { element, emptyView, fill, revealChosen, takingKeys, withCode } from "zprof/dom.js";
import { percent, shortNames } from "zprof/figures.js";
import { functionsOf } from "zprof/functions.js";
import { hasRange, loadMetricsOfRange } from "zprof/range.js";
import { Table, amountColumn } from "zprof/table.js";
import { COPIES_HINT, costColumns, findRow, listing } from "zprof/views/listing.js";
import { pathStrip } from "zprof/views/paths.js";
import { loadSourceOfRange } from "zprof/views/source_range.js";

/** @typedef {import("zprof/data.js").Parts["source"]} Source */
/** @typedef {import("zprof/views/listing.js").CostColumn} CostColumn */

const SHOWN_METRICS = ["time", "cpu", "wait", "allocs", "alloc-bytes", "copies"];
const NO_TEXT =
  "The profile has no text of this file: it was missing or changed, or --no-source left it out.";

/** @param {CostColumn} column @param {(row: number) => string} place
 * @returns {import("zprof/table.js").TableColumn<number>[]} */
function hottestColumns({ costs, metric }, place) {
  return [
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
}

/** The file and the row that the address names, or else the hottest. Older addresses have only the
 * end of a path. @param {Source} source @param {number[]} hottest */
function wantedPlace(source, hottest) {
  const { paths, files, lines } = source;
  const [path, line] = [setting("file"), Number(setting("line"))];
  const isWanted = paths.map((each) =>
    paths.includes(path) ? each === path : each.endsWith(`/${path}`),
  );
  const rows = [...hottest, ...lines.keys()].filter(
    (row) => row > 0 && (!path || isWanted[files[row]]),
  );
  const first = rows.find((row) => lines[row] > 0 && (!line || lines[row] === line)) ?? rows[0];
  if (!first) return null;
  const file = files[first];
  return { file, row: findRow(source, file, line || lines[first], Number(setting("clause"))) };
}

/** @param {number} id the profile's */
async function wantedPath(id) {
  if (!setting("path")) return [];
  const [summary, names] = await Promise.all([load("summary", id), load("names", id)]);
  const strip = pathStrip(setting("path"), summary, functionsOf(names));
  return strip ? [strip] : [];
}

/** @param {import("zprof/controls.js").Context} context */
function loadCosts(context) {
  const { id, profile } = context;
  // A path's figures are from the overview of the whole run.
  return hasRange(context)
    ? Promise.all([loadSourceOfRange(context), loadMetricsOfRange(context, SHOWN_METRICS), []])
    : Promise.all([load("source", id), profile.metrics, wantedPath(id)]);
}

/** @param {import("zprof/controls.js").Context} context */
export async function sourceView(context) {
  const { metric } = context;
  const [source, shownMetrics, strip] = await loadCosts(context);
  const { paths, files, lines, texts, firstClause } = source;
  const columns = costColumns(source, shownMetrics);
  if (lines.length <= 1)
    return [
      emptyView("There are no source lines", "build the program with `-g`, and run it again"),
    ];
  const ranked = columns.find(
    (column) =>
      column.metric.name === metric.name && (column.metric.total > 0 || setting("metric")),
  ) ??
    columns.find((column) => column.metric.total > 0) ?? {
      title: "",
      costs: lines.map(() => 0),
      metric,
    };
  const hottest = [...lines.keys()]
    .filter((row) => row < firstClause && lines[row] > 0 && ranked.costs[row] > 0)
    .sort((a, b) => ranked.costs[b] - ranked.costs[a]);
  const nameOf = shortNames(paths);
  const metrics = [...new Set(columns.map((column) => column.metric.name))];

  const bar = toolbar();
  const pane = element("div", "pane");
  /** @param {number} row */
  const noteRow = (row) =>
    note({
      file: paths[files[row]],
      line: lines[row],
      clause: source.clauses[row - firstClause] ?? null,
    });
  /** @param {number} file @param {number} row */
  const show = (file, row) => {
    const hasText = texts.some((text, each) => text && each < firstClause && files[each] === file);
    const hasAllCopies = columns.some(({ costs }) => costs === source.copies);
    const remark = `A line's cost includes the libraries that it calls. ${hasAllCopies ? COPIES_HINT : ""}`;
    const elsewhere = { line: null, clause: null, path: null };
    fill(
      bar,
      choice(
        "metric",
        "Hottest by",
        metrics.map((name) => [name, name]),
        ranked.metric.name,
        { ...elsewhere, file: null },
      ),
      choice(
        "file",
        "File",
        paths.slice(1).map((path) => [path, nameOf(path)]),
        paths[file],
        elsewhere,
      ),
      element("span", "faint hint", ...withCode(hasText ? remark : NO_TEXT)),
    );
    revealChosen(fill(pane, takingKeys(listing(source, columns, file, row, noteRow))));
  };

  const wanted = wantedPlace(source, hottest);
  show(wanted?.file ?? files[1], wanted?.row ?? -1);
  if (!wanted) {
    const remedy = "the profile holds the text of your own code only";
    fill(pane, emptyView(`${setting("file")} is not among your sources`, remedy));
  }
  const table = new Table({
    columns: hottestColumns(ranked, (row) => `${nameOf(paths[files[row]])}:${lines[row]}`),
    sortedBy: ranked.metric.name,
    chosen: wanted ? findRow(source, wanted.file, lines[wanted.row]) : -1,
    onChoose: (row) => {
      noteRow(row);
      show(files[row], row);
    },
  });
  const panel = element("aside", "panel narrow", table.show(hottest).element);
  return [bar, element("div", "split", panel, pane), ...strip];
}
