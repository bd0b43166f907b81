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

/** Text in which `backquotes` mark what is to be typed. @param {string} text */
export const withCode = (text) =>
  text.split("`").map((piece, i) => (i % 2 ? element("code", {}, piece) : piece));

/** Says what is missing, and what would fill the view. @param {string} title @param {string} remedy */
export function emptyView(title, remedy) {
  const marked = remedy.includes("`") ? remedy : remedy.replace(/--[a-z-]+/g, "`$&`");
  const sentence = marked[0].toUpperCase() + marked.slice(1) + (marked.endsWith(".") ? "" : ".");
  return element("div", "empty", element("h2", {}, title), element("p", {}, ...withCode(sentence)));
}

/** Draws a bar behind an element's text. @param {HTMLElement} cell @param {number} share */
export function withBar(cell, share) {
  cell.classList.add("bar");
  cell.style.setProperty("--share", `${Math.min(Math.abs(share) || 0, 1) * 100}%`);
  return cell;
}

/** Reads the theme's colours, for a canvas. */
export function palette() {
  const style = getComputedStyle(document.documentElement);
  return (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
}
