// The timeline's view: its search, its notices, and what is said of a slice.
import { linkTo } from "zprof/address.js";
import { searchBox, toolbar } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { element, emptyView, labelled, legend, link, warning } from "zprof/dom.js";
import { amount, counted } from "zprof/figures.js";
import { functionsOf, matcher } from "zprof/functions.js";
import { TimelineChart } from "zprof/views/timeline_chart.js";

/** @typedef {import("zprof/data.js").Parts["timeline"]} Timeline */

/** @param {Timeline} timeline @param {number} slice */
function figuresOf({ labels, names, starts, lengths, statuses, hasTimestamps }, slice) {
  const [start, length, status] = [starts[slice], lengths[slice], statuses[slice]];
  return [
    element("span", "faint", labels[names[slice]].category),
    hasTimestamps && labelled("took", element("b", {}, amount(length, "ns"))),
    hasTimestamps && labelled("from", `${(start / 1e6).toFixed(3)} ms`),
    !hasTimestamps && labelled("holds", element("b", {}, counted(length - 1, "event"))),
    status > 0 && labelled("status", String(status)),
    status < 0 && element("i", "faint", "had not ended"),
  ];
}

/** @param {Timeline} timeline */
function notices({ dropped, omitted, lack }) {
  const texts = [
    lack,
    dropped > 0 &&
      `The oldest ${counted(dropped, "event")} did not fit; raise \`--trace-limit\` to keep them.`,
    omitted > 0 &&
      `The page leaves out the oldest ${counted(omitted, "event")}; narrow it with \`--thread\` or \`--focus\`.`,
  ];
  return texts.flatMap((text) => (text ? [warning(text)] : []));
}

/** @param {import("zprof/controls.js").Context} context */
export async function timelineView({ id }) {
  const [timeline, names] = await Promise.all([load("timeline", id), load("names", id)]);
  if (timeline.refusal) return [emptyView("There is no timeline", timeline.refusal)];
  if (timeline.starts.length === 0) {
    const remedy = "build the program with `--profile-calls`, and run it with `--trace all`";
    return [emptyView("The timeline has no events", remedy)];
  }
  const functions = functionsOf(names);
  const chart = new TimelineChart(timeline, {
    figuresOf: (slice) => figuresOf(timeline, slice),
    linksOf: (slice) => {
      const info = functions[timeline.labels[timeline.names[slice]].id];
      if (info.id === 0) return [];
      return [
        info.placeElement(),
        link(linkTo("functions", { function: info.key }), "Callers and callees"),
      ];
    },
  });

  const search = searchBox("Search events", (query) => {
    const isMatch = matcher(query);
    const matches = query ? timeline.labels.map(({ name }) => isMatch(name ?? "")) : null;
    chart.highlight(matches);
    return matches
      ? `${amount(
          timeline.names.reduce((sum, name) => sum + +matches[name], 0),
          "count",
        )} found`
      : "";
  });
  const categories = new Set(timeline.labels.map(({ category }) => category));
  /** @type {[string, string][]} */
  const keys = [...categories].map((category) => [
    category === "call" ? "yours-1" : category,
    category,
  ]);
  const axis =
    !timeline.hasTimestamps &&
    element(
      "span",
      "faint",
      "In order, not to scale: ",
      element("code", {}, "--timestamps"),
      " adds time",
    );
  return [
    toolbar(legend(...keys), axis, search.element),
    ...notices(timeline),
    chart.element,
    chart.details,
  ];
}
