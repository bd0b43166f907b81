// The histogram of the blocks' sizes, for all lines and for the chosen one. A click on a size class
// keeps only the lines that allocate in it.
import { go, linkTo, note, setting } from "zprof/address.js";
import { searchBox, threadAndRoute, threadAndRouteChoices, toolbar } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { element, emptyView, fill, takingKeys } from "zprof/dom.js";
import { amount, counted, percent } from "zprof/figures.js";
import { matcher } from "zprof/functions.js";
import { loadAmounts } from "zprof/range.js";
import { Table, amountColumn } from "zprof/table.js";

/** @typedef {import("zprof/data.js").Metric} Metric */
/** @typedef {{allocs: number, bytes: number}} Sums */
/** @typedef {Sums & {classes: Map<number, Sums>}} Histogram by N, for sizes up to 2^N */
/** @typedef {import("zprof/data.js").Parts["sizes"]["lines"][0] & Histogram} Line */

const UNKNOWN = -1;

/** @returns {Histogram} */
const emptyHistogram = () => ({ allocs: 0, bytes: 0, classes: new Map() });

/** @param {Histogram} histogram @param {number} sizeClass @param {Sums} added */
function add(histogram, sizeClass, { allocs, bytes }) {
  const sums = histogram.classes.get(sizeClass) ?? { allocs: 0, bytes: 0 };
  histogram.classes.set(sizeClass, sums);
  for (const each of [histogram, sums]) {
    each.allocs += allocs;
    each.bytes += bytes;
  }
}

/** @param {number} first @param {number} last the classes at its ends */
function rangeText(first, last) {
  if (last === UNKNOWN) return "not known";
  const [least, most] = [first > 0 ? 2 ** (first - 1) + 1 : 0, 2 ** last];
  return (least === most ? [most] : [least, most]).map((size) => amount(size, "count")).join("–");
}

/** @param {Histogram} histogram */
function classesOf({ classes }) {
  const known = [...classes.keys()].filter((sizeClass) => sizeClass !== UNKNOWN);
  return [...known.sort((a, b) => a - b), ...(classes.has(UNKNOWN) ? [UNKNOWN] : [])];
}

/** @param {Histogram} histogram */
const largestClass = ({ classes }) => Math.max(...classes.keys());

/** @param {string} id @param {Histogram} histogram @param {Metric[]} metrics
 * @param {string} chosen the class in the address */
function histogramElement(id, histogram, [allocs, bytes], chosen) {
  const most = Math.max(...Array.from(histogram.classes.values(), (sums) => sums.allocs));
  const mark = typeof allocs.unit === "string" ? "" : "~";
  const rows = classesOf(histogram).map((sizeClass) => {
    const sums = histogram.classes.get(sizeClass) ?? histogram;
    const isChosen = String(sizeClass) === chosen;
    const bar = element("i");
    bar.style.width = `${(100 * sums.allocs) / most}%`;
    const figures = [
      mark + amount(Math.round(sums.bytes / sums.allocs), "count"),
      amount(sums.bytes, bytes.unit),
      amount(sums.allocs, allocs.unit),
      percent(sums.allocs, histogram.allocs),
    ];
    const range = rangeText(sizeClass, sizeClass);
    return element(
      "tr",
      {
        className: isChosen ? "choosable chosen" : "choosable",
        title: isChosen ? "Show the lines of every size" : "Show only the lines of this size",
        onclick: () => go({ size: isChosen ? null : sizeClass, site: null }),
      },
      element("td", "figure", element("button", { ariaPressed: String(isChosen) }, range)),
      ...figures.map((text) => element("td", "figure", text)),
      element("td", "wide", bar),
    );
  });
  const titles = ["size in B", "mean", "bytes", "allocs", "share"];
  const head = element("tr", {}, ...titles.map((title) => element("th", "figure", title)));
  head.append(element("th", "wide"));
  return element(
    "table",
    { id, className: "histogram" },
    element("thead", {}, head),
    element("tbody", {}, ...rows),
  );
}

/** @param {Line} line */
function placeElement({ place, file, line, clause }) {
  if (!file) return element("span", "faint", place);
  const href = linkTo("source", { metric: "allocs", file, line: line ?? null, clause });
  return element("a", { className: "place", href }, place);
}

/** @param {Metric[]} metrics @param {(line: Line) => Sums} sumsOf @param {Sums} whole
 * @returns {import("zprof/table.js").TableColumn<Line>[]} */
const lineColumns = ([allocs, bytes], sumsOf, whole) => [
  amountColumn("allocs", allocs.unit, (line) => sumsOf(line).allocs, whole.allocs),
  amountColumn("bytes", bytes.unit, (line) => sumsOf(line).bytes),
  {
    title: "size in B",
    kind: "figure",
    value: largestClass,
    show: (line) => rangeText(classesOf(line)[0], largestClass(line)),
  },
  { title: "where", kind: "text", value: ({ place }) => place ?? "", show: placeElement },
  {
    title: "code",
    kind: "wide",
    value: ({ code }) => code,
    show: ({ code }) => element("code", { title: code }, code),
  },
];

/** @param {import("zprof/controls.js").Context} context
 * @param {import("zprof/data.js").Parts["sizes"]} part @param {Metric[]} metrics */
async function sumLines(context, part, metrics) {
  const [{ threads, routes }, allocs, bytes] = await Promise.all([
    load("rows", context.id, context.isMine, metrics[0].rows),
    loadAmounts(context, metrics[0]),
    loadAmounts(context, metrics[1]),
  ]);
  const { thread, route } = threadAndRoute(context);
  const all = emptyHistogram();
  const lines = part.lines.map((line) => ({ ...line, ...emptyHistogram() }));
  allocs?.forEach((count, row) => {
    if (!count || (thread && threads[row] !== thread) || (route && routes[row] !== route)) return;
    for (const histogram of [all, lines[part.lineOfRow[row]]])
      add(histogram, part.classOfRow[row], { allocs: count, bytes: bytes?.[row] ?? 0 });
  });
  return { all, lines: lines.filter((line) => line.allocs > 0) };
}

/** @param {Line} line */
const keyOf = ({ place, clause }) => `${place}:${clause}`;

/** @param {import("zprof/controls.js").Context} context */
export async function sizesView(context) {
  const part = await load("sizes", context.id);
  if (part.lack) return [emptyView("There are no sizes", part.lack)];
  const metrics = ["allocs", "alloc-bytes"].flatMap((wanted) =>
    context.profile.metrics.filter(({ name }) => name === wanted),
  );
  const bar = toolbar(...threadAndRouteChoices(context));
  const { all, lines } = await sumLines(context, part, metrics);
  if (lines.length === 0)
    return [bar, emptyView("No allocation was counted", "choose another thread, route or range")];

  const size = setting("size") && all.classes.has(Number(setting("size"))) ? setting("size") : "";
  /** @param {Histogram} histogram */
  const sumsOf = (histogram) =>
    size ? (histogram.classes.get(Number(size)) ?? emptyHistogram()) : histogram;
  const rows = lines.filter((line) => sumsOf(line).allocs > 0);
  const ofLine = element("div");
  const table = new Table({
    columns: lineColumns(metrics, sumsOf, sumsOf(all)),
    sortedBy: "allocs",
    sortKey: "sort",
    chosen: rows.find((line) => keyOf(line) === setting("site")),
    onChoose: (line) => note({ site: keyOf(line) }),
    onMark: (line) =>
      fill(
        ofLine,
        line && element("h2", "title", placeElement(line), " ", element("code", {}, line.code)),
        line && histogramElement("line-sizes", line, metrics, size),
      ),
  });
  table.element.id = "lines";
  const search = searchBox("Search lines", (query) => {
    const isMatch = matcher(query);
    const found = rows.filter(({ place, code }) => !query || isMatch(`${place} ${code}`));
    table.show(found);
    const among = size ? ` with blocks of ${rangeText(Number(size), Number(size))} B` : "";
    return counted(found.length, "line") + among;
  });
  bar.append(search.element);
  const panel = element(
    "aside",
    "panel sizes",
    ofLine,
    element("h2", "title", "All lines"),
    histogramElement("all-sizes", all, metrics, size),
    element("p", "none", "A range gives the bounds of size classes."),
  );
  return [bar, element("div", "split", takingKeys(table.element), panel)];
}
