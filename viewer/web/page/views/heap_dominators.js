// The dominator tree: under each object, those that only it keeps alive.
import { note, setting } from "zprof/address.js";
import { element, fill, takingKeys } from "zprof/dom.js";
import { amount } from "zprof/figures.js";
import { amountColumn, markChosen, moveAmongRows } from "zprof/table.js";

const CHILDREN_AT_ONCE = 100;
const DEEPEST_INDENT = 24;
const DEEPEST_RESTORED = 500;

class DominatorRows {
  body = element("tbody");
  /** The row of each object that is on show. @type {Map<number, HTMLElement>} */
  #rows = new Map();
  /** For each object with more children than are on show. @type {Map<number, () => HTMLElement>} */
  #showMore = new Map();
  #objects;
  #onChoose;

  /** @param {import("zprof/views/heap_objects.js").HeapObjects} objects
   * @param {(node: number) => void} onChoose */
  constructor(objects, onChoose) {
    this.#objects = objects;
    this.#onChoose = onChoose;
    this.body.append(...this.#childRows(0, 0, 0));
  }

  /** Opens the rows that lead to an object, and chooses it. @param {number} node */
  reveal(node) {
    const above = [];
    for (
      let at = this.#objects.graph.dominators[node];
      at > 0;
      at = this.#objects.graph.dominators[at]
    )
      above.push(at);
    for (const at of above.reverse().slice(0, DEEPEST_RESTORED)) {
      this.#showRow(at);
      this.#setOpen(at, true);
    }
    this.#showRow(node);
    this.#choose(node);
  }

  /** Shows more of an object's siblings until it is among them. @param {number} node */
  #showRow(node) {
    const parent = this.#objects.graph.dominators[node];
    while (!this.#rows.has(node) && this.#showMore.has(parent)) this.#showMore.get(parent)?.();
  }

  /** @param {number} node */
  #choose(node) {
    const row = this.#rows.get(node);
    if (row) markChosen(row);
    this.#onChoose(node);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const node = [...this.#rows].find(([, row]) => row.classList.contains("chosen"))?.[0] ?? 0;
    const isOpen = this.#rows.get(node)?.ariaExpanded === "true";
    if (event.key === "ArrowRight") this.#setOpen(node, true);
    else if (event.key === "ArrowLeft" && isOpen) this.#setOpen(node, false);
    else if (event.key === "ArrowLeft")
      this.#rows.get(this.#objects.graph.dominators[node])?.click();
    else moveAmongRows(this.body, event);
  }

  /** @param {number} node @param {boolean} isOpen */
  #setOpen(node, isOpen) {
    const row = this.#rows.get(node);
    if (row?.ariaExpanded !== String(!isOpen)) return;
    row.ariaExpanded = String(isOpen);
    const level = Number(row.ariaLevel);
    if (isOpen) return row.after(...this.#childRows(node, level, 0));
    while (Number(row.nextElementSibling?.ariaLevel) > level) row.nextElementSibling?.remove();
    for (const [other, otherRow] of this.#rows) if (!otherRow.isConnected) this.#rows.delete(other);
  }

  /** @param {number} level @param {number} retained @param {?number} size
   * @param {import("zprof/dom.js").Child[]} content */
  #row(level, retained, size, ...content) {
    const cell = element("td", "figure");
    const column = amountColumn("", "bytes", () => retained, this.#objects.graph.retained[0]);
    const name = element("td", "wide", ...content);
    name.style.paddingLeft = `${Math.min(level, DEEPEST_INDENT) * 14}px`;
    const cells = [
      fill(cell, column.show(null, cell)),
      element("td", "figure", size ? amount(size, "bytes") : ""),
      name,
    ];
    return element("tr", { className: "choosable", ariaLevel: String(level + 1) }, ...cells);
  }

  /** @param {number} parent @param {number} level @param {number} first @returns {HTMLElement[]} */
  #childRows(parent, level, first) {
    const { retained, sizes } = this.#objects.graph;
    const children = this.#objects.dominatedBy(parent);
    const end = first + CHILDREN_AT_ONCE;
    const rows = children.slice(first, end).map((node) => {
      const twist = element("span", "twist");
      const row = this.#row(level, retained[node], sizes[node], twist, this.#objects.label(node));
      if (retained[node] > sizes[node]) row.ariaExpanded = "false";
      twist.onclick = row.ondblclick = () => this.#setOpen(node, row.ariaExpanded === "false");
      row.onclick = () => {
        note({ node });
        this.#choose(node);
      };
      this.#rows.set(node, row);
      return row;
    });
    const rest = children
      .slice(0, end)
      .reduce((left, node) => left - retained[node], retained[parent] - sizes[parent]);
    if (rest <= 0) return rows;
    const hasMore = end < children.length;
    const text = hasMore ? "show smaller objects" : "smaller objects, which the page leaves out";
    const last = this.#row(
      level,
      rest,
      null,
      element("span", "twist"),
      element("i", "faint", text),
    );
    const showMore = () => {
      this.#showMore.delete(parent);
      const more = this.#childRows(parent, level, end);
      last.replaceWith(...more);
      return more[0];
    };
    if (hasMore) this.#showMore.set(parent, showMore);
    last.onclick = () => (hasMore ? showMore().click() : markChosen(last));
    return [...rows, last];
  }
}

/** @param {import("zprof/views/heap_objects.js").HeapObjects} objects
 * @param {(node: number) => void} onChoose */
export function dominatorTree(objects, onChoose) {
  const rows = new DominatorRows(objects, onChoose);
  const titles = [
    element("th", "figure", "retained"),
    element("th", "figure", "size"),
    element("th", "wide", "object"),
  ];
  const table = element(
    "table",
    { role: "treegrid" },
    element("thead", {}, element("tr", {}, ...titles)),
    rows.body,
  );
  const scroller = takingKeys(element("div", "scroller", table));
  scroller.onkeydown = (event) => rows.press(event);
  const wanted = Number(setting("node"));
  const first =
    wanted > 0 && wanted < objects.graph.sizes.length ? wanted : objects.dominatedBy(0)[0];
  if (first) rows.reveal(first);
  return scroller;
}
