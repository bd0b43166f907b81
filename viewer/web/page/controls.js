// The controls of a view's toolbar. Each is tied to a setting in the address.
import { go, note, setting, step } from "zprof/address.js";
import { element, emptyView } from "zprof/dom.js";

/**
 * What every view is given.
 * @typedef {object} Context
 * @property {import("zprof/data.js").Parts["index"]} index
 * @property {number} id the profile's
 * @property {import("zprof/data.js").Profile} profile
 * @property {import("zprof/data.js").Metric} metric
 * @property {boolean} isMine
 */

const ESTIMATE =
  "Copies inside a library's code are counted exactly, and shared among its callers by sampling.";

/** @param {import("zprof/dom.js").Child[]} children */
export const toolbar = (...children) => element("div", "toolbar", ...children);

/**
 * @param {string} key
 * @param {string} label
 * @param {[string | number, string][]} options values and their texts
 * @param {string | number} chosen
 * @param {import("zprof/address.js").Changes} [resets] settings that a new choice makes void
 */
export function choice(key, label, options, chosen, resets = {}) {
  const select = element("select", { id: key, ariaLabel: label });
  for (const [value, text] of options) select.add(new Option(text, String(value)));
  select.value = String(chosen);
  select.onchange = () => go({ ...resets, [key]: select.value });
  return element("label", "choice", element("span", {}, label), select);
}

/** @param {string} key @param {string} label @param {string} shortcut @param {boolean} isOn
 * @param {import("zprof/address.js").Changes} [resets] */
export function toggle(key, label, shortcut, isOn, resets = {}) {
  const onclick = () => go({ ...resets, [key]: Number(!isOn) });
  const button = element("button", { id: key, ariaPressed: String(isOn), onclick }, label);
  return withShortcut(button, shortcut);
}

/** A choice among a few words, all in sight.
 * @param {string} key @param {string[]} words @param {string} chosen
 * @param {(word: string) => import("zprof/address.js").Changes} resetsFor */
export function segments(key, words, chosen, resetsFor) {
  const buttons = words.map((word) =>
    element(
      "button",
      {
        ariaPressed: String(word === chosen),
        onclick: () => go({ ...resetsFor(word), [key]: word }),
      },
      word,
    ),
  );
  return element("div", { id: key, className: "segments" }, ...buttons);
}

/** Pressing the key anywhere clicks the control.
 * @template {HTMLElement} Control @param {Control} control @param {string} key */
export function withShortcut(control, key) {
  control.dataset.key = key;
  control.title ||= `Key: ${key}`;
  return control;
}

/**
 * Runs `onChange` at once for the search in the address, and then at each change. All that is typed
 * in one visit to the box is one step for Back.
 * @param {string} label
 * @param {(query: string) => string | void} onChange may say what it found
 */
export function searchBox(label, onChange) {
  const input = element("input", { id: "search", type: "search", autocomplete: "off" });
  const placeholder = "Search: text or /pattern/";
  Object.assign(input, { placeholder, ariaLabel: label, spellcheck: false });
  const found = element("output", "found");
  let isTyping = false;
  input.onblur = () => (isTyping = false);
  input.oninput = () => {
    (isTyping ? note : step)({ search: input.value, find: null, node: null });
    isTyping = true;
    found.value = onChange(input.value) ?? "";
  };
  input.value = setting("search");
  found.value = onChange(input.value) ?? "";
  const box = element("div", "search", found, withShortcut(input, "/"), element("kbd", {}, "/"));
  return { input, found, element: box };
}

/** The ids of the thread and the route that the address names; 0 is all, and -1 is none. A route
 * goes by its name, since its id differs between readings; older addresses have the id.
 * @param {Context} context */
export function threadAndRoute({ profile }) {
  const wanted = setting("route");
  const route = profile.routes.find(({ id, name }) => name === wanted || String(id) === wanted);
  return { thread: Number(setting("thread")), route: wanted ? (route?.id ?? -1) : 0 };
}

/** @param {Context["profile"]["threads"][0]} thread */
export const threadName = ({ name, tid, count }) =>
  `${name ?? "thread"} (${count > 1 ? `${count} threads` : tid})`;

/** @param {Context} context */
export function threadAndRouteChoices(context) {
  /** @param {string} key @param {string} label @param {[string, string][]} options
   * @param {string} chosen */
  const among = (key, label, options, chosen) => {
    if (chosen && !options.some(([value]) => value === chosen))
      options.push([chosen, `${chosen} (not in this profile)`]);
    return choice(key, label, [["", "all"], ...options], chosen, { range: null });
  };
  const { threads, routes } = context.profile;
  /** @type {[string, string][]} */
  const threadOptions = threads.map((thread) => [String(thread.id), threadName(thread)]);
  const routeId = threadAndRoute(context).route;
  const route = routes.find(({ id }) => id === routeId)?.name ?? setting("route");
  return [
    (threads.length > 1 || setting("thread")) &&
      among("thread", "Thread", threadOptions, setting("thread")),
    (routes.length > 0 || route) &&
      among(
        "route",
        "Route",
        routes.map(({ name }) => [name, name]),
        route,
      ),
  ];
}

/** @param {Context} context */
export function metricChoice({ profile, metric }) {
  /** @type {[string, string][]} */
  const options = profile.metrics.map(({ name, isRecorded }) => [
    name,
    isRecorded ? name : `${name} (not recorded)`,
  ]);
  const control = choice("metric", "Metric", options, metric.name, { range: null });
  if (metric.isEstimate) control.append(element("span", { title: ESTIMATE }, "partly estimated"));
  return control;
}

/** @param {Context} context */
export const mineToggle = ({ isMine }) =>
  toggle("mine", "My code only", "m", isMine, { range: null });

/** @param {import("zprof/data.js").Metric} metric */
export const notRecorded = (metric) => emptyView(`${metric.name} was not recorded`, metric.remedy);
