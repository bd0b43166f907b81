// The boxes of a flame graph. A box's children are made when they are first wide enough to draw,
// so the work follows the screen and not the profile.
import { accumulated } from "zprof/call_tree.js";

/** @typedef {import("zprof/data.js").Column} Column */
/** @typedef {import("zprof/call_tree.js").Tree} Tree */

export class Box {
  /** @type {?Box} */
  parent = null;
  depth = 0;
  start = 0;
  /** @type {?Box[]} */
  #children = null;
  #expand;

  /**
   * @param {number} id its function's
   * @param {number} node its place in the tree; 0 for a box that stands for several
   * @param {number} width
   * @param {() => Box[]} expand
   */
  constructor(id, node, width, expand) {
    this.id = id;
    this.node = node;
    this.width = width;
    this.#expand = expand;
  }

  /** Widest first. */
  get children() {
    if (this.#children) return this.#children;
    this.#children = this.#expand().sort((a, b) => b.width - a.width || a.id - b.id);
    let start = this.start;
    for (const child of this.#children) {
      child.parent = this;
      child.depth = this.depth + 1;
      child.start = start;
      start += child.width;
    }
    return this.#children;
  }

  /** The part of its width that no child covers. */
  get own() {
    return this.children.reduce((rest, child) => rest - child.width, this.width);
  }

  /** From the root's child down to this box. */
  get path() {
    const boxes = [];
    for (let box = /** @type {Box} */ (this); box.parent; box = box.parent) boxes.push(box);
    return boxes.reverse();
  }
}

/** Callers above callees. @param {Tree} tree @param {Column} own each node's own cost */
export function topDown(tree, own) {
  const totals = accumulated(tree, own);
  /** @param {number} node @returns {Box} */
  const boxOf = (node) =>
    new Box(tree.functions[node], node, totals[node], () => {
      const children = [];
      for (let child = node + 1; child < tree.ends[node]; child = tree.ends[child])
        if (totals[child] > 0) children.push(boxOf(child));
      return children;
    });
  return boxOf(0);
}

/** The functions where the cost arose, above their callers.
 * @param {Tree} tree @param {Column} own */
export function inverted({ functions, parents }, own) {
  /**
   * @param {number} id
   * @param {number[]} stacks pairs: the node that has the cost, and its next frame outwards
   * @returns {Box}
   */
  const boxOf = (id, stacks) => {
    let width = 0;
    for (let i = 0; i < stacks.length; i += 2) width += own[stacks[i]];
    return new Box(id, 0, width, () => {
      /** @type {Map<number, number[]>} */
      const groups = new Map();
      for (let i = 0; i < stacks.length; i += 2) {
        const frame = stacks[i + 1];
        if (!frame) continue;
        const group = groups.get(functions[frame]);
        if (group) group.push(stacks[i], parents[frame]);
        else groups.set(functions[frame], [stacks[i], parents[frame]]);
      }
      return Array.from(groups, ([caller, group]) => boxOf(caller, group));
    });
  };
  const stacks = [];
  for (let node = 0; node < parents.length; node++) if (own[node] > 0) stacks.push(node, node);
  return boxOf(0, stacks);
}
