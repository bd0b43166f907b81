// The timeline's view: its search, its notices, and what is said of a slice.
import { linkTo } from "zprof/address.js";
import { searchBox, toolbar, withShortcut } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { element, emptyView, labelled, legend, link, warning } from "zprof/dom.js";
import { amount, counted } from "zprof/figures.js";
import { functionsOf, matcher } from "zprof/functions.js";
import { loadRange } from "zprof/range.js";
import { TimelineChart } from "zprof/views/timeline_chart.js";
import { BEGAN_EARLIER, RESUMED, timelineWithin } from "zprof/views/timeline_range.js";

/** @typedef {import("zprof/data.js").Parts["timeline"]} Timeline */

const NOT_NARROWED =
  "this timeline is of the whole run, since it has no times to cut it by; `--timestamps` adds them";

/** @param {Timeline} timeline @param {number} slice */
function figuresOf({ labels, names, starts, lengths, statuses, entries, hasTimestamps }, slice) {
  const [start, length, status] = [starts[slice], lengths[slice], statuses[slice]];
  const beganEarlier = entries[slice] === BEGAN_EARLIER;
  const bound = beganEarlier || status < 0 ? " at least" : "";
  return [
    element("span", "faint", labels[names[slice]].category),
    hasTimestamps && labelled(`took${bound}`, element("b", {}, amount(length, "ns"))),
    hasTimestamps &&
      labelled(beganEarlier ? "seen from" : "from", `${(start / 1e6).toFixed(3)} ms`),
    !hasTimestamps && labelled(`holds${bound}`, element("b", {}, counted(length - 1, "event"))),
    beganEarlier && element("i", "faint", "began earlier"),
    entries[slice] === RESUMED && element("i", "faint", "resumed"),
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

/** The search box, and the buttons that go from one match to the next.
 * @param {Timeline} timeline @param {TimelineChart} chart */
function searchControls({ labels, names, starts }, chart) {
  /** In order of time. @type {number[]} */
  let found = [];
  const position = () => {
    const place = found.indexOf(chart.chosen);
    return `${place < 0 ? "" : `${amount(place + 1, "count")} of `}${amount(found.length, "count")} found`;
  };
  /** @param {1 | -1} way */
  const move = (way) => {
    if (found.length === 0) return;
    const place = found.indexOf(chart.chosen);
    chart.zoomTo(found.at(place < 0 ? Math.min(way, 0) : (place + way) % found.length) ?? -1);
    search.found.value = position();
  };
  const buttons = [
    withShortcut(element("button", { id: "previous", onclick: () => move(-1) }, "Previous"), "p"),
    withShortcut(element("button", { id: "next", onclick: () => move(1) }, "Next"), "n"),
  ];
  const search = searchBox("Search events", (query) => {
    const isMatch = matcher(query);
    const matches = labels.map(({ name }) => query !== "" && isMatch(name ?? ""));
    found = [];
    if (query) names.forEach((name, slice) => matches[name] && found.push(slice));
    chart.highlight(query ? found.slice() : null);
    found.sort((a, b) => starts[a] - starts[b]);
    for (const button of buttons) button.disabled = found.length === 0;
    return query && position();
  });
  search.input.onkeydown = (event) => void (event.key === "Enter" && move(event.shiftKey ? -1 : 1));
  return [search.element, ...buttons];
}

/** @param {import("zprof/controls.js").Context} context */
export async function timelineView(context) {
  const [whole, names, range] = await Promise.all([
    load("timeline", context.id),
    load("names", context.id),
    loadRange(context),
  ]);
  if (whole.refusal) return [emptyView("There is no timeline", whole.refusal)];
  if (whole.starts.length === 0) {
    const remedy = "build the program with `--profile-calls`, and run it with `--trace all`";
    return [emptyView("The timeline has no events", remedy)];
  }
  const timeline = range && whole.hasTimestamps ? timelineWithin(whole, range) : whole;
  if (timeline.starts.length === 0)
    return [...notices(whole), emptyView("The timeline has no events in this range", "widen it")];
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
    toolbar(legend(...keys), axis, ...searchControls(timeline, chart)),
    ...(range && timeline === whole ? [warning(NOT_NARROWED)] : []),
    ...notices(timeline),
    chart.element,
    chart.details,
  ];
}
