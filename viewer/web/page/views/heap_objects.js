// The objects of a snapshot (../../parts/heap_graph.c), indexed for the heap explorer. An object is
// its place in the columns, and 0 is the root.
import { oncePerPart } from "zprof/data.js";
import { element } from "zprof/dom.js";

/** In the order of ecoprof_node_state, and of ecoprof_node_kind. */
export const STATES = [
  "reachable",
  "the runtime's own",
  "leaked",
  "leaked indirectly",
  "suppressed",
];
const KINDS = ["", "", "global", "thread-local"];
const BLOCK = 0;
const FRAME_FIELDS = 4;
const EDGE_FIELDS = 3;

export class HeapObjects {
  /** @type {Map<number, number[]>} */
  #dominated = new Map();

  /** @param {import("zprof/data.js").Parts["heap_graph"]} graph */
  constructor(graph) {
    this.graph = graph;
    const bySize = [...graph.sizes.keys()].sort((a, b) => graph.retained[b] - graph.retained[a]);
    this.bySize = bySize.filter((node) => graph.retained[node] > 0 || this.isBlock(node));
    for (const node of this.bySize) {
      const siblings = this.#dominated.get(graph.dominators[node]);
      if (siblings) siblings.push(node);
      else this.#dominated.set(graph.dominators[node], [node]);
    }
  }

  /** @param {number} node */
  typeOf = (node) => this.graph.types[this.graph.typeIds[node]];
  /** @param {number} node */
  isBlock = (node) => this.typeOf(node).kind === BLOCK;
  /** @param {number} node */
  holderOf = (node) => this.graph.holders[this.graph.holderIds[node]];
  /** @param {number} node */
  addressOf = (node) => `0x${this.graph.addresses[node].toString(16)}`;
  /** Largest first. @param {number} node */
  dominatedBy = (node) => this.#dominated.get(node) ?? [];

  /** Its name, with the field that it is left by. @param {number} node */
  label(node, field = "") {
    const { name, brief, kind } = this.typeOf(node);
    const remark = kind === BLOCK ? this.addressOf(node) : KINDS[kind];
    const state = this.graph.states[node];
    return element(
      "span",
      { title: name ?? "" },
      brief,
      field && element("span", "field", /^[[+]/.test(field) ? field : `.${field}`),
      remark && element("small", "remark", remark),
      state > 0 && kind === BLOCK && element("span", "tag", STATES[state]),
    );
  }

  /** The shortest path from a root, outermost first. A run of like steps is one, with its count.
   * @param {number} node */
  pathTo(node) {
    const { parents, parentFields, fields, typeIds } = this.graph;
    /** @type {{node: number, field: string, count: number}[]} */
    const steps = [];
    for (let held = node; parents[held] > 0; held = parents[held]) {
      const step = { node: parents[held], field: fields[parentFields[held]], count: 1 };
      const last = steps.at(-1);
      if (last?.field === step.field && typeIds[last.node] === typeIds[step.node]) last.count++;
      else steps.push(step);
    }
    return steps.reverse();
  }

  /** @param {number} node */
  retainersOf(node) {
    const { edges, fields } = this.graph;
    const found = [];
    for (let i = 0; i < edges.length; i += EDGE_FIELDS)
      if (edges[i] === node) found.push({ node: edges[i + 1], field: fields[edges[i + 2]] });
    return found;
  }

  /** Innermost first. @param {number} node */
  stackOf(node) {
    const { stacks, frames, paths } = this.graph;
    const stack = [];
    for (let number = stacks[node]; number > 0;) {
      const [caller, id, path, line] = frames.subarray((number - 1) * FRAME_FIELDS);
      stack.push({ id, path: paths[path], line });
      number = caller;
    }
    return stack;
  }
}

export const objectsOf = oncePerPart(
  (/** @type {import("zprof/data.js").Parts["heap_graph"]} */ graph) => new HeapObjects(graph),
);
