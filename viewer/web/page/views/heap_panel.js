// One object of the heap: its sizes, why it is alive, and where it was allocated.
import { note } from "zprof/address.js";
import { element, fill, labelled } from "zprof/dom.js";
import { amount } from "zprof/figures.js";
import { nameElement, placeElement } from "zprof/functions.js";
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
  #object = element("div", "object");
  element = element("aside", "panel wider", this.#object);

  /** @param {import("zprof/views/heap_objects.js").HeapObjects} objects
   * @param {import("zprof/functions.js").FunctionInfo[]} functions */
  constructor(objects, functions) {
    this.#objects = objects;
    this.#functions = functions;
  }

  /** Lists the type's objects, and shows the largest unless `wanted` names another.
   * @param {?string} name */
  showType(name, wanted = "") {
    const objects = this.#objects;
    const { retained, sizes } = objects.graph;
    const rows = objects.bySize.filter(
      (node) => objects.isBlock(node) && objects.typeOf(node).name === name,
    );
    if (rows.length === 0)
      return void fill(this.element, element("p", "none", "None are left in this snapshot."));
    /** @type {import("zprof/table.js").TableColumn<number>[]} */
    const columns = [
      amountColumn("retained", "bytes", (node) => retained[node]),
      amountColumn("size", "bytes", (node) => sizes[node]),
      {
        title: "largest objects",
        kind: "wide",
        value: objects.addressOf,
        show: (node) => objects.label(node),
      },
    ];
    const chosen = wanted && retained[Number(wanted)] >= 0 ? Number(wanted) : rows[0];
    const table = new Table({
      columns,
      sortedBy: "retained",
      chosen,
      onChoose: (node) => this.#visit(node),
    });
    table.element.id = "objects";
    fill(this.element, table.show(rows).element, this.#object);
    this.showObject(chosen);
  }

  /** @param {number} node */
  #visit(node) {
    note({ node });
    this.showObject(node);
  }

  /** @param {{node: number, field: string}} step */
  #button({ node, field }) {
    return element(
      "button",
      { onclick: () => this.#visit(node) },
      this.#objects.label(node, field),
    );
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
    const stack = objects.stackOf(node).map(({ id, path: file, line }) => {
      const info = this.#functions[id];
      return [
        nameElement(info.brief),
        placeElement(file || info.path, line, info.kind === "yours"),
      ];
    });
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
      list("allocated", "Allocated in", stack),
    );
  }
}
