// One object of the heap: its sizes, why it is alive, and where it was allocated.
import { go, note, setting } from "zprof/address.js";
import { element, fill, labelled } from "zprof/dom.js";
import { amount } from "zprof/figures.js";
import { nameElement } from "zprof/functions.js";
import { Table, amountColumn } from "zprof/table.js";

/** @typedef {import("zprof/dom.js").Child} Child */

const MOST_STEPS = 200;

/** @param {string} id @param {string} title @param {Child[][]} rows */
function list(id, title, rows) {
  if (rows.length === 0) return null;
  const lines = rows.slice(0, MOST_STEPS).map((row) => element("li", {}, ...row));
  const rest =
    rows.length > MOST_STEPS && element("li", "faint", `and ${rows.length - MOST_STEPS} more`);
  return element("section", { id }, element("h3", {}, title), element("ol", {}, ...lines, rest));
}

export class ObjectPanel {
  #objects;
  #functions;
  #heading = element("div", "contents");
  #list = element("div", "contents");
  #object = element("div", "object");
  element = element("aside", "panel wider", this.#heading, this.#list, this.#object);

  /** @param {import("zprof/views/heap_objects.js").HeapObjects} objects
   * @param {import("zprof/functions.js").FunctionInfo[]} functions */
  constructor(objects, functions) {
    this.#objects = objects;
    this.#functions = functions;
  }

  /** @param {HTMLElement} heading stands above the list */
  setHeading(heading) {
    fill(this.#heading, heading);
  }

  clear() {
    for (const part of [this.#heading, this.#list, this.#object]) fill(part);
  }

  /** Lists some objects, and shows the first unless the address names another.
   * @param {string} title @param {number[]} nodes */
  showList(title, nodes) {
    const objects = this.#objects;
    const { retained, sizes } = objects.graph;
    if (nodes.length === 0) {
      fill(this.#list, element("p", "none", "None are left in this snapshot."));
      return void fill(this.#object);
    }
    /** @type {import("zprof/table.js").TableColumn<number>[]} */
    const columns = [
      amountColumn("retained", "bytes", (node) => retained[node]),
      amountColumn("size", "bytes", (node) => sizes[node]),
      {
        title,
        kind: "wide",
        value: objects.addressOf,
        show: (node) => objects.label(node),
      },
    ];
    const wanted = Number(setting("node"));
    const chosen = wanted > 0 && wanted < sizes.length ? wanted : nodes[0];
    const onChoose = (/** @type {number} */ node) => {
      note({ node });
      this.showObject(node);
    };
    const table = new Table({ columns, sortedBy: "retained", chosen, onChoose });
    table.element.id = "objects";
    fill(this.#list, table.show([...nodes]).element);
    this.showObject(chosen);
    if (!nodes.includes(chosen))
      this.#object.prepend(element("p", "aside", "This object holds one of those above."));
  }

  /** @param {{node: number, field: string}} step */
  #button({ node, field }) {
    return element("button", { onclick: () => go({ node }) }, this.#objects.label(node, field));
  }

  /** A container allocates many frames deep. So that the user's line is in sight, those inside the
   * call that it makes are left out until a click. @param {number} node */
  #stack(node, isWhole = false) {
    const frames = this.#objects.stackOf(node);
    /** @type {Child[][]} */
    const rows = frames.map(({ id, path, line }) => {
      const info = this.#functions[id];
      return [nameElement(info.distinct), info.placeElement(path || info.path, line)];
    });
    const inner = frames.findIndex(({ id }) => this.#functions[id].kind === "yours") - 1;
    if (!isWhole && inner > 1) {
      const onclick = () => made?.replaceWith(this.#stack(node, true) ?? "");
      const text = `${inner} frames inside libraries …`;
      rows.splice(0, inner, [element("button", { className: "faint", onclick }, text)]);
    }
    const made = list("allocated", "Allocated in", rows);
    return made;
  }

  /** @param {number} node */
  showObject(node) {
    const objects = this.#objects;
    const { sizes, retained, retainerCounts } = objects.graph;
    const isBlock = objects.isBlock(node);
    const path = objects
      .pathTo(node)
      .map((step) => [
        this.#button(step),
        step.count > 1 && element("span", "faint", `×${amount(step.count, "count")}`),
      ]);
    /** @type {Child[][]} */
    const retainers = isBlock ? objects.retainersOf(node).map((step) => [this.#button(step)]) : [];
    const unlisted = isBlock ? retainerCounts[node] - retainers.length : 0;
    if (unlisted > 0)
      retainers.push([element("span", "faint", `and ${amount(unlisted, "count")} more`)]);
    /** @param {string} label @param {number} bytes */
    const size = (label, bytes) => labelled(label, element("b", {}, amount(bytes, "bytes")));
    fill(
      this.#object,
      element("h2", "title", objects.label(node)),
      element(
        "div",
        "figures",
        isBlock && size("size", sizes[node]),
        size("retains", retained[node]),
      ),
      list("held", "Held by, from a root", path),
      list("retainers", "Retainers", retainers),
      this.#stack(node),
    );
  }
}
