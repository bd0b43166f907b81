// Building elements. A string is always added as text, so no name can become markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] a string is the class
 * @param {Child[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === "string" ? { className: properties } : properties);
  return fill(made, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
  return parent;
}

/** @param {string} href @param {string} text */
export const link = (href, text) => element("a", { href }, text);

/** Words that keep their case at the start of a sentence, such as the programs' names. */
export const properNames = new Set(["zprof"]);

/** A text with its options and `commands` as code. @param {string} text */
export const withCode = (text) =>
  text
    .split(/`(.*?)`|(--[a-z-]+)/)
    .map((piece, i) => (piece && i % 3 ? element("code", {}, piece) : piece));

/** One of zprof's messages as a sentence. @param {string} message */
export function sentence(message) {
  const text = message.replace(/^[a-z]+(?= )/, (word) =>
    properNames.has(word) ? word : word[0].toUpperCase() + word.slice(1),
  );
  return withCode(text.replace(/\.?$/, "."));
}

/** Says what is missing, and what would fill the view. @param {string} title @param {string} remedy */
export function emptyView(title, remedy) {
  return element("div", "empty", element("h2", {}, title), element("p", {}, ...sentence(remedy)));
}

/** Draws a bar behind an element's text. @param {HTMLElement} cell @param {number} share */
export function withBar(cell, share) {
  cell.classList.add("bar");
  cell.style.setProperty("--share", Math.min(Math.abs(share) || 0, 1).toFixed(4));
  return cell;
}

/** Marks the element that takes the keys when its view opens.
 * @template {HTMLElement} Target @param {Target} target */
export function takingKeys(target) {
  target.tabIndex = 0;
  target.classList.add("takes-keys");
  return target;
}

/** Scrolls each chosen row that is out of sight to the middle. @param {Element} root */
export function revealChosen(root) {
  for (const row of root.querySelectorAll(".chosen")) {
    const scroller = row.closest(".scroller");
    if (!scroller) continue;
    const [inner, outer] = [row.getBoundingClientRect(), scroller.getBoundingClientRect()];
    if (inner.top < outer.top + inner.height || inner.bottom > outer.bottom)
      scroller.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}

/** Reads the theme's colours, for a canvas. */
export function palette() {
  const style = getComputedStyle(document.documentElement);
  /** @type {Record<string, string>} */
  const known = {};
  return (/** @type {string} */ name) =>
    (known[name] ??= style.getPropertyValue(`--${name}`).trim());
}

/** A figure with its label. @param {string} label @param {Child[]} values */
export const labelled = (label, ...values) =>
  element("span", {}, element("span", "faint", `${label} `), ...values);

/** @param {[string, string][]} entries a colour's name, and its meaning */
export function legend(...entries) {
  const keys = entries.map(([colour, meaning]) => {
    const swatch = element("i");
    swatch.style.background = `var(--${colour})`;
    return element("span", {}, swatch, meaning);
  });
  return element("div", "legend", ...keys);
}

/** Something that makes the numbers less trustworthy. @param {string} text */
export const warning = (text) => element("p", "warning", ...sentence(text));
