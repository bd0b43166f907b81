// The keys that work everywhere, and the sheet that lists all keys.
import { element } from "zprof/dom.js";

const KEYS = {
  Everywhere: [
    ["1 … 9", "choose a view"],
    ["/", "search; Enter or Esc leaves the box"],
    ["m", "my code only"],
    ["i", "invert the flame graph"],
    ["t", "light or dark"],
    ["r", "reload the profiles, under zprof ui"],
  ],
  "Flame graph and timeline": [
    ["w s", "zoom in, out; or Ctrl and the wheel"],
    ["a d", "pan; or drag"],
    ["Esc", "show everything"],
  ],
  Timeline: [["n p", "next, previous match; or Enter in the search box"]],
  "Flame graph": [
    ["↑ ↓ ← →", "caller, callee, neighbours"],
    ["Enter", "zoom to the frame; or click it"],
    ["Backspace", "zoom out to its caller"],
  ],
  Tables: [
    ["↑ ↓", "choose a row"],
    ["← →", "close or open a row of the dominator tree"],
    ["Enter", "follow the row's link"],
  ],
};

export function showKeys() {
  const groups = Object.entries(KEYS).flatMap(([title, keys]) => [
    element("h2", {}, title),
    ...keys.flatMap(([names, effect]) => [
      element(
        "div",
        {},
        ...names.split(" ").map((name) => (name === "…" ? name : element("kbd", {}, name))),
      ),
      element("div", {}, effect),
    ]),
  ]);
  const dialog = element("dialog", { ariaLabel: "Keys" }, element("div", "keys", ...groups));
  dialog.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

/** Gives the keyboard to the view's main element. */
export function focusView() {
  /** @type {?HTMLElement} */ (document.querySelector("main .takes-keys"))?.focus({
    preventScroll: true,
  });
}

/** Clicks the control that has the key as its shortcut. @param {KeyboardEvent} event */
export function pressShortcut(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog")) return;
  if (event.target instanceof HTMLInputElement) {
    if (event.key === "Escape" || event.key === "Enter") setTimeout(focusView);
    return;
  }
  if (event.target instanceof HTMLSelectElement && /^[a-z]$/.test(event.key)) {
    // A closed list would take the letter as a choice, so it goes to the view instead.
    event.preventDefault();
    event.target.blur();
    focusView();
    const { key } = event;
    document.activeElement?.dispatchEvent(
      new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }),
    );
    return;
  }
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.select();
  else control.click();
}
