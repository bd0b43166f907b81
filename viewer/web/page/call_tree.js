// The sums that depend on a click, and so cannot be made in advance for a page without a server:
// one thread's costs, the inverted tree, one function's callers. Nodes are in depth-first order, so
// a node's descendants are those from it up to its end.
import { oncePerPart } from "zprof/data.js";

/** @typedef {import("zprof/data.js").Column} Column */
/** @typedef {{functions: Uint32Array, parents: Uint32Array, ends: Uint32Array}} Tree */

/** @type {(part: import("zprof/data.js").TreePart) => Tree} */
export const treeOf = oncePerPart(({ functions, callers: parents }) => {
  const ends = new Uint32Array(parents.length);
  ends[0] = parents.length;
  for (let node = parents.length - 1; node > 0; node--) {
    ends[node] ||= node + 1;
    ends[parents[node]] ||= ends[node];
  }
  return { functions, parents, ends };
});

/**
 * Each node's own cost. A thread or route of 0 is all of them.
 * @param {Tree} tree
 * @param {import("zprof/data.js").Parts["rows"]} rows
 * @param {Column} amounts
 */
export function ownCosts(tree, { nodes, threads, routes }, amounts, thread = 0, route = 0) {
  const costs = new Float64Array(tree.parents.length);
  for (let row = 0; row < nodes.length; row++)
    if ((!thread || threads[row] === thread) && (!route || routes[row] === route))
      costs[nodes[row]] += amounts[row];
  return costs;
}

/** Each node's cost with its callees. @param {Tree} tree @param {Column} own */
export function accumulated({ parents }, own) {
  const totals = own.slice();
  for (let node = parents.length - 1; node > 0; node--) totals[parents[node]] += totals[node];
  return totals;
}

/** The cost of the stacks that pass through a flagged function.
 * @param {Tree} tree @param {Column} own @param {Uint8Array} flags */
export function costThrough({ functions, ends }, own, flags) {
  let sum = 0;
  for (let node = 1, until = 0; node < own.length; node++) {
    if (node >= until && flags[functions[node]]) until = ends[node];
    if (node < until) sum += own[node];
  }
  return sum;
}

/** Each function's own cost, and its cost with callees. A stack counts once for each.
 * @param {Tree} tree @param {Column} own @param {number} count of functions */
export function functionTotals(tree, own, count) {
  const totals = accumulated(tree, own);
  const [self, total, until] = [0, 0, 0].map(() => new Float64Array(count));
  for (let node = 0; node < own.length; node++) {
    const id = tree.functions[node];
    self[id] += own[node];
    if (node < until[id] || node === 0) continue;
    total[id] += totals[node];
    until[id] = tree.ends[node];
  }
  return { self, total };
}

/**
 * The cost through each of a function's callers and callees. A stack counts once for each. Calls
 * from within the function itself are kept apart, so that the callers add up to its total.
 * @param {Tree} tree @param {Column} totals @param {number} id
 */
export function neighbours({ functions, parents, ends }, totals, id) {
  /** @type {Map<number, {cost: number, until: number}>[]} */
  const [callers, recursive, callees] = [new Map(), new Map(), new Map()];
  /** @param {typeof callers} side @param {number} neighbour @param {number} node */
  const add = (side, neighbour, node) => {
    const { cost, until } = side.get(neighbour) ?? { cost: 0, until: 0 };
    if (node >= until) side.set(neighbour, { cost: cost + totals[node], until: ends[node] });
  };
  for (let node = 1, insideUntil = 0; node < totals.length; node++) {
    if (totals[node] <= 0) continue;
    const caller = functions[parents[node]];
    if (functions[node] === id) {
      if (parents[node]) add(node < insideUntil ? recursive : callers, caller, node);
      insideUntil = Math.max(insideUntil, ends[node]);
    } else if (parents[node] && caller === id) add(callees, functions[node], node);
  }
  return { callers, recursive, callees };
}
