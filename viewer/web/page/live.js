// The bar for a running process: its state, the buttons that control it, and following it.
import { linkTo, setting } from "zprof/address.js";
import { element, fill, sentence } from "zprof/dom.js";

const FOLLOW_MS = 2000;
/** A slow refresh is followed by a rest this many times as long. */
const REST_FACTOR = 4;
/** Views that would lose the reader's place if they were made anew. */
const STILL_VIEWS = ["heap", "compare"];

const state = element("strong", { role: "status" });
const trouble = element("span", { className: "more", role: "alert" });
const start = element("button", {}, "Start recording");
const stop = element("button", {}, "Stop recording");
const exact = element("button", { hidden: true }, "Count every block");
const light = element("button", { hidden: true }, "Back to light mode");
const title = element("input", { placeholder: "Title", ariaLabel: "Snapshot title", size: 14 });
const snapshot = element("button", {}, "Take heap snapshot");
const follow = element("input", { type: "checkbox", checked: true });
const bar = element("div", "toolbar live");
let lastTouchMs = -Infinity;
let hasEnded = false;

/** Shows the state that the server answers with. Returns whether the command succeeded.
 * @param {string} command */
async function send(command) {
  const query = new URLSearchParams(location.search); // it may hold the token
  if (command === "snapshot") query.set("title", title.value);
  const address = `${location.pathname}/control/${command}?${query}`;
  const response = await fetch(address, { method: "POST" }).catch(() => null);
  const [now, error] = response?.ok
    ? (await response.text()).split("\n")
    : ["out of reach", "The server does not answer. Start it again, then reload."];
  state.textContent = `The process is ${now}`.replace("is ended", "has ended");
  if (error || command !== "status" || trouble.dataset.from === "status")
    fill(trouble, ...(error ? sentence(error) : [])).dataset.from = command;
  const [activity, mode] = now.split(" in ");
  hasEnded = activity === "ended";
  start.disabled = activity !== "not recording";
  stop.disabled = activity !== "recording";
  exact.hidden = mode !== "light mode";
  light.hidden = mode !== "exact mode";
  snapshot.disabled = (start.disabled && stop.disabled) || !exact.hidden;
  snapshot.title = exact.hidden ? "" : "A snapshot needs every block to be counted";
  return !error;
}

/** @param {() => Promise<void>} reload */
async function reloadInPlace(reload) {
  const scrollers = () => [...document.querySelectorAll("main, main .scroller, main .panel")];
  const tops = scrollers().map((scroller) => scroller.scrollTop);
  await reload();
  scrollers().forEach((scroller, i) => (scroller.scrollTop = tops[i] ?? 0));
}

/** @param {() => Promise<void>} reload */
async function keepFollowing(reload) {
  for (let restMs = FOLLOW_MS; ;) {
    await new Promise((resolve) => setTimeout(resolve, restMs));
    if (document.hidden) continue;
    const startMs = performance.now();
    await send("status");
    // The last profile replaces the readings in any view, even while the user works in it.
    if (hasEnded) return reloadInPlace(reload);
    const isBusy =
      performance.now() - lastTouchMs < FOLLOW_MS ||
      document.activeElement?.matches("input:not([type=checkbox]), select") ||
      STILL_VIEWS.includes(setting("view")) ||
      setting("range");
    if (follow.checked && !stop.disabled && !isBusy) await reloadInPlace(reload);
    restMs = Math.max(FOLLOW_MS, REST_FACTOR * (performance.now() - startMs));
  }
}

/** Puts the bar under the header, once.
 * @param {HTMLElement} header @param {() => Promise<void>} reload */
export function showLiveBar(header, reload) {
  if (bar.isConnected) return;
  const label = element("label", "choice", follow, "Refresh by itself");
  header.after(fill(bar, state, start, stop, exact, light, title, snapshot, label, trouble));
  start.onclick = () => send("start").then(reload);
  stop.onclick = () => send("stop").then(reload);
  exact.onclick = () => send("exact").then(reload);
  light.onclick = () => send("light").then(reload);
  snapshot.onclick = async () => {
    snapshot.disabled = true;
    if (!(await send("snapshot"))) return;
    title.value = "";
    // What was chosen in another snapshot, or searched for in another view, does not carry over.
    const by = setting("view") === "heap" ? setting("by") : null;
    history.pushState(null, "", linkTo("heap", { by }));
    await reload();
  };
  title.onkeydown = (event) => void (event.key === "Enter" && snapshot.click());
  for (const type of ["pointermove", "pointerdown", "wheel", "keydown"])
    addEventListener(type, () => (lastTouchMs = performance.now()), { passive: true });
  send("status");
  keepFollowing(reload);
}
