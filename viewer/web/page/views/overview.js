// The summary that zprof prints, laid out as cards, under the run's totals and its memory.
import { linkTo } from "zprof/address.js";
import { load } from "zprof/data.js";
import { element, fill, link, takingKeys, warning, withBar } from "zprof/dom.js";
import { amount, counted } from "zprof/figures.js";
import { nameElement } from "zprof/functions.js";
import { memoryChart } from "zprof/views/memory_chart.js";

/** @typedef {import("zprof/data.js").Grid} Grid */

/** @param {import("zprof/data.js").Profile} profile */
function tiles(profile) {
  const labels = {
    time: profile.isTimeElapsed ? "Time in calls" : "CPU time",
    wait: "Blocked",
    calls: "Calls",
    allocs: "Allocations",
    "alloc-bytes": "Allocated",
    "peak-bytes": "Peak heap",
    "live-bytes": "Not freed",
    "leaked-bytes": "Leaked",
    "leaked-blocks": "Leaked blocks",
    copies: "Copies",
  };
  const made = Object.entries(labels).map(([name, label]) => {
    const metric = profile.metrics.find((each) => each.name === name && each.isRecorded);
    if (!metric) return null;
    const href = linkTo("flame", { metric: name });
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

/** @param {Grid["columns"][number]} column @param {string} text @param {HTMLElement} cell */
function content({ kind, title }, text, cell) {
  if (kind === "figure") {
    if (text.endsWith("%") && !text.startsWith("~")) withBar(cell, parseFloat(text) / 100);
    return text === "-" ? element("span", "faint", "–") : text;
  }
  if (kind === "place") {
    const [, file, line] = text.trim().match(/^(.+):(\d+)$/) ?? [];
    const href = linkTo("source", { file, line });
    return element("span", "place", file ? link(href, text) : text);
  }
  if (kind === "name" && title === "function") {
    const href = linkTo("functions", { function: text, mine: 1, metric: null });
    return element("a", { href, className: "quiet" }, nameElement(text));
  }
  if (kind === "text") {
    const [, code, remark] = text.match(/^(.*?)(?: {2,}(copies .*))?$/) ?? [];
    return element(
      "span",
      { title: text },
      element("code", {}, code),
      remark && element("span", "tag", remark),
    );
  }
  // A path says most at its end, so it loses its start.
  const steps = text.replaceAll(" > ", " › ");
  return element("span", { className: "path", title: text }, element("bdi", { dir: "ltr" }, steps));
}

/** @param {Grid} grid */
function gridElement({ columns, cells }) {
  const isUsed = columns.map((_, i) => cells.some((cell, k) => cell && k % columns.length === i));
  const shown = [...columns.keys()].filter((i) => isUsed[i]);
  const classOf = (/** @type {number} */ i) =>
    ({ figure: "figure", place: "text" })[columns[i].kind] ?? "wide";
  const titles = shown.map((i) => element("th", classOf(i), columns[i].title));
  const body = element("tbody");
  for (let start = 0; start < cells.length; start += columns.length) {
    const row = shown.map((i) => {
      const [cell, text] = [element("td", classOf(i)), cells[start + i]];
      return fill(cell, text && content(columns[i], text, cell));
    });
    body.append(element("tr", {}, ...row));
  }
  return element("table", {}, element("thead", {}, element("tr", {}, ...titles)), body);
}

/** Each heading opens a card. @param {import("zprof/data.js").Parts["summary"]["blocks"]} blocks */
function cards(blocks) {
  /** @type {HTMLElement[]} */
  const made = [];
  for (const block of blocks) {
    const isGrid = "cells" in block;
    if (made.length === 0 || (!isGrid && block.isHeading)) made.push(element("section", "card"));
    const card = made[made.length - 1];
    if (isGrid) card.append(gridElement(block));
    else if (!block.isHeading) card.append(element("p", {}, block.lead, block.text));
    else
      card.append(
        element("h2", {}, block.lead, element("small", {}, block.text?.replace(/^[:,]/, ""))),
      );
  }
  return made;
}

/** @param {import("zprof/controls.js").Context} context */
export async function overviewView({ id, profile }) {
  const summary = await load("summary", id);
  const threads = profile.threads.reduce((sum, { count }) => sum + count, 0);
  const facts = [
    `${amount(profile.wallNs, "ns")} elapsed`,
    counted(threads, "thread"),
    profile.ending,
  ];
  const sections = cards(summary.blocks);
  // What to change comes first.
  const isAnswer = (/** @type {HTMLElement} */ card) =>
    Number(card.textContent?.startsWith("Your lines"));
  sections.sort((a, b) => isAnswer(b) - isAnswer(a));
  if (summary.time_ns.length > 1) sections.splice(1, 0, memoryChart(summary));
  const page = element(
    "div",
    "overview",
    element("h1", {}, profile.program, element("small", {}, facts.join(" · "))),
    tiles(profile),
    ...summary.warnings.map(warning),
    ...sections,
  );
  return [takingKeys(element("div", "scroller sunken", page))];
}
