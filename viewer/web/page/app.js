// The frame around the views. Whenever the address changes, the view that it names is made anew.
import { linkTo, note, setting } from "zprof/address.js";
import { choice, withShortcut } from "zprof/controls.js";
import { StaleData, forget, load } from "zprof/data.js";
import { element, emptyView, fill, properNames, revealChosen } from "zprof/dom.js";
import { baseName } from "zprof/figures.js";
import { focusView, pressShortcut, showKeys } from "zprof/keys.js";
import { showLiveBar } from "zprof/live.js";
import { notices } from "zprof/notices.js";
import { historyStrip } from "zprof/strip.js";
import { adviceView } from "zprof/views/advice.js";
import { compareView } from "zprof/views/compare.js";
import { flameView } from "zprof/views/flame.js";
import { functionsView } from "zprof/views/functions.js";
import { heapView } from "zprof/views/heap.js";
import { overviewView } from "zprof/views/overview.js";
import { sizesView } from "zprof/views/sizes.js";
import { sourceView } from "zprof/views/source.js";
import { timelineView } from "zprof/views/timeline.js";

/** @typedef {import("zprof/controls.js").Context} Context */

/** @type {{name: string, title: string, make: (context: Context) => Promise<HTMLElement[]>}[]} */
const VIEWS = [
  { name: "overview", title: "Overview", make: overviewView },
  { name: "flame", title: "Flame graph", make: flameView },
  { name: "functions", title: "Functions", make: functionsView },
  { name: "source", title: "Source", make: sourceView },
  { name: "timeline", title: "Timeline", make: timelineView },
  { name: "heap", title: "Heap", make: heapView },
  { name: "compare", title: "Compare", make: compareView },
  { name: "advice", title: "Advice", make: adviceView },
  { name: "sizes", title: "Sizes", make: sizesView },
];

const header = element("header");
const main = element("main");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
/** Holds the theme that the user chose, where the browser allows storage. */
const storage = (() => {
  try {
    return localStorage;
  } catch {
    return /** @type {Record<string, string>} */ ({});
  }
})();
let drawings = 0;

const theme = () => storage.zprofTheme ?? (prefersDark.matches ? "dark" : "light");

function switchTheme() {
  storage.zprofTheme = theme() === "dark" ? "light" : "dark";
  draw();
}

/** Loads the data afresh, and keeps the view. */
export function reload() {
  forget();
  return draw();
}

/** @param {Context["index"]} index @returns {Context} */
function contextOf(index) {
  const wanted = Number(setting("profile") || index.profiles.length - 1);
  const id = index.profiles[wanted] ? wanted : 0;
  const profile = index.profiles[id];
  const metric =
    profile.metrics.find(({ name }) => name === setting("metric")) ??
    profile.metrics.find(({ total }) => total > 0) ??
    profile.metrics[0];
  return {
    index,
    id,
    profile,
    metric,
    isMine: setting("mine") ? setting("mine") === "1" : index.isMine,
  };
}

/** @param {Context} context @param {string} viewName */
function drawHeader({ index, id, profile }, viewName) {
  const tabs = VIEWS.map(({ name, title }, i) => {
    const tab = element(
      "a",
      { href: linkTo(name), ariaCurrent: name === viewName ? "page" : null },
      title,
    );
    // The shared settings may have changed since the tab was made.
    tab.onclick = () => void (tab.href = linkTo(name));
    return withShortcut(tab, String(i + 1));
  });
  /** @param {string} label @param {string} key @param {() => void} onclick */
  const button = (label, key, onclick) => withShortcut(element("button", { onclick }, label), key);
  /** @type {[number, string][]} */
  const profiles = index.profiles.map(({ path }, i) => [i, path]);
  const voided = {
    thread: null,
    route: null,
    from: null,
    to: null,
    range: null,
    snapshot: null,
    uid: null,
    node: null,
    event: null,
  };
  fill(
    header,
    element("div", "logo", element("i"), "zprof"),
    element("nav", {}, ...tabs),
    ...[...index.filters, profile.range].map(
      (filter) => filter && element("code", "filter", filter),
    ),
    profiles.length > 1
      ? choice("profile", "Profile", profiles, id, voided)
      : element("span", { className: "file", title: profile.path }, baseName(profile.path)),
    index.isServed && button("Reload", "r", reload),
    button(theme() === "dark" ? "Light" : "Dark", "t", switchTheme),
    button("Keys", "?", showKeys),
  );
}

async function makeView() {
  const index = await load("index");
  if (!location.hash && index.opening) note(Object.fromEntries(new URLSearchParams(index.opening)));
  const view = VIEWS.find(({ name }) => name === setting("view")) ?? VIEWS[0];
  const context = contextOf(index);
  document.title = `${context.profile.program ?? "profile"} · ${view.title} · zprof`;
  for (const { program } of index.profiles) properNames.add(program ?? "");
  drawHeader(context, view.name);
  if (index.isLive) showLiveBar(header, reload);
  const [strip, children] = await Promise.all([historyStrip(context), view.make(context)]);
  return [...strip, ...(await notices(context, view.name)), ...children];
}

async function draw() {
  const drawing = ++drawings;
  const focused =
    document.activeElement instanceof HTMLSelectElement ? document.activeElement.id : "";
  document.documentElement.dataset.theme = theme();
  main.ariaBusy = "true";
  const children = await makeView().catch((/** @type {Error} */ error) =>
    error instanceof StaleData ? null : [emptyView("This view could not be shown", error.message)],
  );
  if (drawing !== drawings) return;
  if (!children) return void reload();
  fill(main, ...children).ariaBusy = "false";
  revealChosen(main);
  focusView();
  if (focused) document.getElementById(focused)?.focus();
}

document.body.prepend(header, main);
addEventListener("hashchange", draw);
addEventListener("keydown", pressShortcut);
prefersDark.addEventListener("change", draw);
draw();
