// A profile's functions, as every view names and links them.
import { linkTo } from "zprof/address.js";
import { oncePerPart } from "zprof/data.js";
import { element } from "zprof/dom.js";
import { baseName } from "zprof/figures.js";

const SHADES = 5;
const USER = 1;
const SYNTHETIC = 4;

/** FNV-1a. @param {string} text */
function hash(text) {
  let value = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x01000193);
  return value >>> 0;
}

/** The name of a colour in the theme. A function keeps its shade in every view.
 * @param {FunctionInfo["kind"]} kind @param {string} name */
export const shadeOf = (kind, name) =>
  kind === "synthetic" ? "plain" : `${kind}-${hash(name) % SHADES}`;

export class FunctionInfo {
  #key = "";

  /** @param {import("zprof/data.js").NamesPart} names @param {number} id */
  constructor(names, id) {
    this.id = id;
    this.brief = names.brief[id];
    /** Differs from every other function's, as far as names can. */
    this.distinct = names.distinct[id] || this.brief;
    this.full = names.full[id] || this.distinct;
    this.path = names.paths[names.path[id]];
    this.line = names.line[id];
    /** @type {"yours" | "library" | "synthetic"} */
    this.kind =
      names.flags[id] & SYNTHETIC ? "synthetic" : names.flags[id] & USER ? "yours" : "library";
  }

  /** Stands for the function in an address, and still does after a rebuild. */
  get key() {
    return (this.#key ||= hash(this.full + baseName(this.path)).toString(36));
  }

  get place() {
    return baseName(this.path) + (this.line ? `:${this.line}` : "");
  }

  /** Where it is defined, as a link if the source view has it. */
  placeElement() {
    return placeElement(this.path, this.line, this.kind === "yours");
  }
}

/** @param {string} path @param {number} line @param {boolean} isYours */
export function placeElement(path, line, isYours) {
  const text = baseName(path) + (line ? `:${line}` : "");
  if (!isYours || !line) return element("span", { className: "place", title: path }, text);
  const href = linkTo("source", { file: path, line });
  return element("a", { className: "place", title: path, href }, text);
}

export const functionsOf = oncePerPart((/** @type {import("zprof/data.js").NamesPart} */ names) =>
  names.brief.map((_, id) => new FunctionInfo(names, id)),
);

/** A name with its scopes faint, so that the eye finds its last part. @param {string} name */
export function nameElement(name) {
  const split = name.length - lastPart(name).length;
  const scopes = split > 0 && element("span", "scope", name.slice(0, split));
  return element(
    "span",
    { className: "name", title: name },
    scopes,
    element("span", {}, name.slice(split)),
  );
}

/** What follows the last "::" outside brackets. @param {string} name */
export function lastPart(name) {
  let start = 0;
  for (let i = 0, depth = 0; i < name.length; i++) {
    if (depth === 0 && name.startsWith("operator", i)) break;
    if ("<({".includes(name[i])) depth++;
    else if (">)}".includes(name[i])) depth--;
    else if (depth === 0 && name.startsWith("::", i)) start = i + 2;
  }
  return name.slice(start);
}

/** The query that matches just this name. @param {string} name */
export const exactly = (name) => `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;

/** Ignores case. A query matches as plain text, and as a regular expression if it is one.
 * @param {string} query
 * @returns {(text: string) => boolean} */
export function matcher(query) {
  const plain = query.toLowerCase();
  try {
    const expression = new RegExp(query, "i");
    return (text) => expression.test(text) || text.toLowerCase().includes(plain);
  } catch {
    return (text) => text.toLowerCase().includes(plain);
  }
}
