// The controls of a view's toolbar. Each is tied to a setting in the address.
import { go, note, setting } from "zprof/address.js";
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
 * @param {import("zprof/address.js").Changes} resets */
export function segments(key, words, chosen, resets) {
  const buttons = words.map((word) =>
    element(
      "button",
      { ariaPressed: String(word === chosen), onclick: () => go({ ...resets, [key]: word }) },
      word,
    ),
  );
  return element("div", { id: key, className: "segments" }, ...buttons);
}

/** Pressing the key anywhere clicks the control. @param {HTMLElement} control @param {string} key */
export function withShortcut(control, key) {
  control.dataset.key = key;
  control.title ||= `Key: ${key}`;
  return control;
}

/**
 * Runs `onChange` at once for the search in the address, and then at each change.
 * @param {string} placeholder
 * @param {(query: string) => string | void} onChange may say what it found
 */
export function searchBox(placeholder, onChange) {
  const input = element("input", { id: "search", type: "search", autocomplete: "off" });
  Object.assign(input, { placeholder, ariaLabel: placeholder, spellcheck: false });
  const found = element("output", "found");
  const set = (/** @type {string} */ query) => {
    if (query !== setting("search")) note({ search: query });
    if (query !== input.value) input.value = query;
    found.value = onChange(query) ?? "";
  };
  input.oninput = () => set(input.value);
  set(setting("search"));
  return {
    set,
    element: element("div", "search", found, withShortcut(input, "/"), element("kbd", {}, "/")),
  };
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
