// The summary that zprof prints, laid out as cards, under the run's totals and its memory.
import { linkTo } from "zprof/address.js";
import { load } from "zprof/data.js";
import { element, fill, link, takingKeys, warning, withBar, withCode } from "zprof/dom.js";
import { amount, counted } from "zprof/figures.js";
import { functionsOf, nameElement } from "zprof/functions.js";
import { loadWarningsWithCpu } from "zprof/notices.js";
import { hasRange, loadMetricsOfRange, loadRange, moment } from "zprof/range.js";
import { memoryChart } from "zprof/views/memory_chart.js";
import { loadSummaryOfRange } from "zprof/views/overview_range.js";
import { AS_OVERVIEW, linksByCell, pathElement } from "zprof/views/paths.js";

/** @typedef {import("zprof/data.js").Grid} Grid */
/** @typedef {import("zprof/functions.js").FunctionInfo} FunctionInfo */

const LONGEST_SHORT_TEXT = 28;

/** @param {import("zprof/controls.js").Context} context */
async function loadTiles(context) {
  const { profile } = context;
  const labels = {
    time: profile.isTimeElapsed ? "Time in calls" : "CPU time",
    wait: "Blocked",
    calls: "Calls",
    allocs: "Allocations",
    "alloc-bytes": "Allocated",
    "peak-bytes": "Peak heap",
    "live-bytes": hasRange(context) || profile.range ? "Heap at the end" : "Not freed",
    "mapped-bytes": "Mapped",
    "leaked-bytes": "Leaked",
    "leaked-blocks": "Leaked blocks",
    copies: "Copies",
  };
  const metrics = hasRange(context)
    ? await loadMetricsOfRange(context, Object.keys(labels))
    : profile.metrics;
  const made = Object.entries(labels).map(([name, label]) => {
    const metric = metrics.find((each) => each.name === name && each.isRecorded);
    if (!metric || (name === "mapped-bytes" && !metric.total)) return null;
    const href = linkTo("flame", { metric: name, thread: null, route: null });
    const value = element("b", {}, metric.best);
    return element(
      "a",
      { href, className: "tile", title: "Open its flame graph" },
      element("span", {}, label),
      value,
    );
  });
  return element("div", "tiles", ...made);
}

/** @param {import("zprof/data.js").Link[]} links @param {string} text
 * @param {FunctionInfo[]} functions */
function linked(links, text, functions) {
  const [{ kind, id, metric, path, line, clause }] = links;
  const info = functions[id];
  if (kind === "step") return pathElement(links, functions);
  if (kind === "place")
    return path
      ? info.placeElement(path, line, { ...AS_OVERVIEW, clause })
      : info.placeElement(info.path, clause ? 0 : info.line, AS_OVERVIEW);
  if (id === 0) return nameElement(text);
  const href = linkTo("functions", { ...AS_OVERVIEW, function: info.key, metric });
  return element("a", { href, className: "quiet" }, nameElement(info.distinct));
}

/** @param {string} kind @param {string} text @param {HTMLElement} cell */
function unlinked(kind, text, cell) {
  if (kind === "figure") {
    if (text.endsWith("%") && !text.startsWith("~")) withBar(cell, parseFloat(text) / 100);
    return text === "-" ? element("span", "faint", "–") : text;
  }
  if (kind === "place") return element("span", "place", text);
  const [, code = text, remark] =
    (kind === "noted" && text.match(/^(.*\S) {2,}((?:copies|mostly in) .*)$/)) || [];
  return element(
    "span",
    { title: text },
    element("code", {}, code),
    remark && element("span", "tag", remark),
  );
}

/** Those of the columns that share the spare room: the texts that are long, or else the last.
 * @param {Grid} grid @param {number[]} shown */
function wideColumns({ columns, cells }, shown) {
  const texts = shown.filter((i) => !["figure", "place"].includes(columns[i].kind));
  const long = texts.filter((i) =>
    cells.some((cell, k) => k % columns.length === i && cell && cell.length > LONGEST_SHORT_TEXT),
  );
  return long.length > 0 ? long : texts.slice(-1);
}

/** @param {Grid} grid @param {FunctionInfo[]} functions */
function gridElement(grid, functions) {
  const { columns, cells } = grid;
  const links = linksByCell(grid);
  const isUsed = columns.map((_, i) => cells.some((cell, k) => cell && k % columns.length === i));
  const shown = [...columns.keys()].filter((i) => isUsed[i]);
  const wide = wideColumns(grid, shown);
  const classOf = (/** @type {number} */ i) =>
    columns[i].kind === "figure" ? "figure" : wide.includes(i) ? "wide" : "text";
  const titles = shown.map((i) => element("th", classOf(i), columns[i].title));
  const body = element("tbody");
  for (let start = 0; start < cells.length; start += columns.length) {
    const row = shown.map((i) => {
      const [cell, text] = [element("td", classOf(i)), cells[start + i]];
      const own = links.get(start + i);
      return fill(
        cell,
        text && (own ? linked(own, text, functions) : unlinked(columns[i].kind, text, cell)),
      );
    });
    body.append(element("tr", {}, ...row));
  }
  return element("table", {}, element("thead", {}, element("tr", {}, ...titles)), body);
}

/** Where a paragraph ends with options that the page can follow too, they become a link.
 * @param {string} text @param {import("zprof/data.js").Ending} [ending] */
function withLink(text, ending) {
  if (!ending) return withCode(text);
  const prose = withCode(text.slice(0, -ending.text.length));
  if (ending.view === "heap") return [...prose, link(linkTo("heap"), "the Heap view")];
  const [from, to] = [ending.fromNs, ending.toNs].map((ns) => String(Math.round(ns / 1e6) / 1e3));
  return [...prose, link(linkTo("overview", { from, to }), `${from}s to ${to}s`)];
}

/** Each heading opens a card. @param {import("zprof/data.js").Parts["summary"]["blocks"]} blocks
 * @param {FunctionInfo[]} functions */
function cards(blocks, functions) {
  /** @type {HTMLElement[]} */
  const made = [];
  for (const block of blocks) {
    const isGrid = "cells" in block;
    if (made.length === 0 || (!isGrid && block.isHeading)) made.push(element("section", "card"));
    const card = made[made.length - 1];
    if (isGrid) card.append(gridElement(block, functions));
    else if (!block.isHeading)
      card.append(element("p", {}, block.lead, ...withLink(block.text ?? "", block.ending)));
    else
      card.append(
        element(
          "h2",
          {},
          block.lead,
          element("small", {}, ...withLink(block.text?.replace(/^[:,]/, "") ?? "", block.ending)),
        ),
      );
  }
  return made;
}

/** @param {import("zprof/controls.js").Context} context */
export async function overviewView(context) {
  const { id, profile } = context;
  const range = await loadRange(context);
  const [summary, names, tiles] = await Promise.all([
    range ? loadSummaryOfRange(context, range) : load("summary", id),
    load("names", id),
    loadTiles(context),
  ]);
  const threads = profile.threads.reduce((sum, { count }) => sum + count, 0);
  const facts = [
    (range ? `${moment(range.from)} to ${moment(range.to)} of ` : "") +
      `${amount(profile.wallNs, "ns")} elapsed`,
    counted(threads, "thread"),
    profile.ending,
  ];
  const sections = cards(summary.blocks, functionsOf(names));
  // What to change comes first.
  const [lines, advice] = ["Your lines", "Advice"].map((title) =>
    sections.find((card) => card.textContent?.startsWith(title)),
  );
  advice?.querySelector("small")?.replaceChildren(link(linkTo("advice"), "all, with the source"));
  const rest = sections.filter((card) => card !== lines && card !== advice);
  const page = element(
    "div",
    "overview",
    element("h1", {}, profile.program, element("small", {}, facts.join(" · "))),
    tiles,
    ...(await loadWarningsWithCpu(context)).map(warning),
    lines ?? rest.shift(),
    advice,
    summary.time_ns.length > 1 && memoryChart(summary),
    ...rest,
  );
  return [takingKeys(element("div", "scroller sunken", page))];
}
