// A profile's functions, as every view names and links them.
import { linkTo } from "zprof/address.js";
import { oncePerPart } from "zprof/data.js";
import { element } from "zprof/dom.js";
import { baseName, shortNames } from "zprof/figures.js";

const SHADES = 5;
const USER = 1;
const SYNTHETIC = 4;

/** FNV-1a. @param {string} text */
export function hash(text) {
  let value = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x01000193);
  return value >>> 0;
}

/** The name of a colour in the theme. A function keeps its shade in every view.
 * @param {FunctionInfo["kind"]} kind @param {string} name */
export const shadeOf = (kind, name) =>
  kind === "synthetic" ? "plain" : `${kind}-${hash(name) % SHADES}`;

export class FunctionInfo {
  /** Stands for the function in an address, and still does after a rebuild. */
  key = "";
  /** Its file's name, with as many folders as tell it from the others. */
  file = "";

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

  /** Whether an older address, which has a name or another key, may mean this function.
   * @param {string} wanted */
  wasCalled(wanted) {
    const oldKey = hash(this.full + baseName(this.path)).toString(36);
    return [oldKey, this.distinct, this.brief].includes(wanted);
  }

  get place() {
    return this.file + (this.line ? `:${this.line}` : "");
  }

  /** Where it is defined, or another line of it, as a link if the source view has that.
   * @param {import("zprof/address.js").Changes} [changes] */
  placeElement(path = this.path, line = this.line, changes = {}) {
    const text = (path === this.path ? this.file : baseName(path)) + (line ? `:${line}` : "");
    const properties = { className: "place", title: path };
    if (this.kind !== "yours" || !line) return element("span", properties, text);
    const href = linkTo("source", { ...changes, file: path, line });
    return element("a", { ...properties, href }, text);
  }
}

export const functionsOf = oncePerPart((/** @type {import("zprof/data.js").NamesPart} */ names) => {
  const functions = names.brief.map((_, id) => new FunctionInfo(names, id));
  const files = names.paths.map(shortNames(names.paths));
  /** Functions of one name and file are numbered by their lines. @type {Map<string, number>} */
  const counts = new Map();
  for (const info of [...functions].sort((a, b) => a.line - b.line)) {
    const key = hash(`${info.full} ${info.path}`).toString(36);
    const count = counts.get(key) ?? 0;
    counts.set(key, count + 1);
    info.key = count ? `${key}-${count}` : key;
    info.file = files[names.path[info.id]];
  }
  return functions;
});

/** The one of `items` whose function an address names.
 * @template Item
 * @param {string} wanted @param {Item[]} items @param {(item: Item) => FunctionInfo} infoOf */
export const findByKey = (wanted, items, infoOf) =>
  items.find((item) => infoOf(item).key === wanted) ??
  items.find((item) => infoOf(item).wasCalled(wanted));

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

/** Where the offset starts in a name such as "libz.so.1+0x4b30", or else 0. @param {string} name */
export const offsetIn = (name) => Math.max(name.search(/\+0x[0-9a-f]+$/), 0);

/** What tells a name from others best: its offset, or what follows the last "::" outside brackets.
 * A lambda has no name of its own, so it keeps that of its function. @param {string} name */
export function lastPart(name) {
  let start = offsetIn(name);
  for (let i = 0, depth = 0; i < name.length; i++) {
    if (depth === 0 && (name.startsWith("operator", i) || name.startsWith("::{lambda", i))) break;
    if ("<({".includes(name[i])) depth++;
    else if (">)}".includes(name[i])) depth--;
    else if (depth === 0 && name.startsWith("::", i)) start = i + 2;
  }
  return name.slice(start);
}

/** A query is text, or a regular expression between slashes. Both ignore case.
 * ../../export/flamegraph/graph.js has the same rule.
 * @param {string} query
 * @returns {(text: string) => boolean} */
export function matcher(query) {
  const plain = query.toLowerCase();
  const hasText = (/** @type {string} */ text) => text.toLowerCase().includes(plain);
  if (!/^\/.+\/$/.test(query)) return hasText;
  try {
    const expression = new RegExp(query.slice(1, -1), "i");
    return (text) => expression.test(text) || hasText(text);
  } catch {
    return hasText;
  }
}
