// A table that sorts by any column and follows the arrow keys. Rows are made as they scroll into
// view, so it can hold hundreds of thousands.
import { note, setting } from "zprof/address.js";
import { element, fill, revealChosen, withBar } from "zprof/dom.js";
import { amount, change, percent } from "zprof/figures.js";

const BATCH_ROWS = 100;
/** A chosen row that is further down than this is put first, since all above it must be made. */
const FURTHEST_CHOSEN = 2000;

/**
 * @template Row
 * @typedef {object} TableColumn
 * @property {string} title
 * @property {"figure" | "wide" | "text"} kind a figure sorts largest first; a wide one takes the room
 * @property {(row: Row) => number | string} value what it sorts by
 * @property {(row: Row, cell: HTMLElement) => import("zprof/dom.js").Child} show
 */

/**
 * @template Row
 * @param {string} title
 * @param {import("zprof/data.js").Unit} unit
 * @param {(row: Row) => number} value
 * @param {number} [whole] adds the share of this, and a bar
 * @returns {TableColumn<Row>}
 */
export function amountColumn(title, unit, value, whole) {
  /** @type {TableColumn<Row>["show"]} */
  const show = (row, cell) => {
    const cost = value(row);
    if (cost === 0) return element("span", "faint", "–");
    if (whole === undefined) return amount(cost, unit);
    withBar(cell, cost / whole);
    return element("span", {}, amount(cost, unit), element("span", "share", percent(cost, whole)));
  };
  return { title, kind: "figure", value, show };
}

/**
 * Red for more and blue for less, sorted by size whichever it is.
 * @template Row
 * @param {string} title
 * @param {import("zprof/data.js").Unit} unit
 * @param {(row: Row) => number} difference
 * @returns {TableColumn<Row>}
 */
export function changeColumn(title, unit, difference) {
  return {
    title,
    kind: "figure",
    value: (row) => Math.abs(difference(row)),
    show: (row) => changeElement(difference(row), unit),
  };
}

/** @param {number} difference @param {import("zprof/data.js").Unit} unit */
export const changeElement = (difference, unit) =>
  element(
    "span",
    difference > 0 ? "more" : difference < 0 ? "less" : "faint",
    change(difference, unit),
  );

/** Up and down move among the rows of `body`, and click the one that they reach.
 * @param {HTMLElement} body @param {KeyboardEvent} event */
export function moveAmongRows(body, event) {
  const row = body.querySelector(".chosen");
  if (
    event.key === "Enter" &&
    !(event.target instanceof HTMLButtonElement || event.target instanceof HTMLAnchorElement)
  )
    row?.querySelector("a")?.click();
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  const beside = event.key === "ArrowDown" ? row?.nextElementSibling : row?.previousElementSibling;
  const next = row ? beside : body.firstElementChild;
  if (!(next instanceof HTMLElement)) return;
  next.click();
  next.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement} row */
export function markChosen(row) {
  row.parentElement?.querySelector(".chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
}

/** @template Row */
export class Table {
  #head = element("tr");
  #body = element("tbody");
  /** @type {Row[]} */
  #rows = [];
  #options;
  #order;
  /** The chosen row, or the first while a search hides that. @type {Row | undefined} */
  #marked;
  element = element("div", { className: "scroller", tabIndex: 0 });

  /**
   * @param {object} options
   * @param {TableColumn<Row>[]} options.columns
   * @param {string} options.sortedBy a column's title; after a "-", the other way round
   * @param {string} [options.sortKey] the setting that keeps the order
   * @param {(row: Row) => void} [options.onChoose] when the user chooses a row
   * @param {(row: Row | undefined) => void} [options.onMark] whenever another row is marked. With
   *   it, the table marks a row whenever it has any
   * @param {Row} [options.chosen]
   */
  constructor(options) {
    this.#options = options;
    this.#order = (options.sortKey && setting(options.sortKey)) || options.sortedBy;
    this.element.append(element("table", {}, element("thead", {}, this.#head), this.#body));
    this.element.onkeydown = (event) => moveAmongRows(this.#body, event);
    this.element.onscroll = () => {
      const { scrollTop, scrollHeight, clientHeight } = this.element;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.#addBatch();
    };
  }

  /** @param {Row[]} rows are sorted in place */
  show(rows) {
    const { columns } = this.#options;
    const isReversed = this.#order.startsWith("-");
    const wanted = this.#order.slice(+isReversed);
    const by =
      columns.find(({ title }) => [wanted, `self ${wanted}`].includes(title)) ?? columns[0];
    const isDescending = (by.kind === "figure") !== isReversed;
    this.#rows = rows.sort((a, b) => {
      const [first, second] = [by.value(a), by.value(b)];
      return first === second ? 0 : first < second === isDescending ? 1 : -1;
    });
    fill(
      this.#head,
      ...columns.map((column) => this.#heading(column, column === by, isDescending)),
    );
    const { chosen, onMark } = this.#options;
    let place = chosen === undefined ? -1 : rows.indexOf(chosen);
    if (place > FURTHEST_CHOSEN) rows.unshift(...rows.splice(place, 1));
    if (place > FURTHEST_CHOSEN || (place < 0 && onMark)) place = 0;
    this.#mark(rows[place]);
    fill(this.#body);
    do this.#addBatch();
    while (this.#body.childElementCount < Math.min(place + BATCH_ROWS / 2, rows.length));
    revealChosen(this.element);
    return this;
  }

  /** @param {Row | undefined} row */
  #mark(row) {
    if (row !== this.#marked || row === undefined) this.#options.onMark?.(row);
    this.#marked = row;
  }

  /** @param {TableColumn<Row>} column @param {boolean} isSorted @param {boolean} isDescending */
  #heading({ title, kind }, isSorted, isDescending) {
    const onclick = () => {
      this.#order = this.#order === title ? `-${title}` : title;
      if (this.#options.sortKey) note({ [this.#options.sortKey]: this.#order });
      this.show(this.#rows).element.focus();
      this.element.scrollTop = 0;
    };
    const ariaSort = !isSorted ? null : isDescending ? "descending" : "ascending";
    return element("th", { className: kind, ariaSort }, element("button", { onclick }, title));
  }

  #addBatch() {
    const options = this.#options;
    const shown = this.#body.childElementCount;
    for (const row of this.#rows.slice(shown, shown + BATCH_ROWS)) {
      const cells = options.columns.map(({ kind, show }) => {
        const cell = element("td", kind);
        return fill(cell, show(row, cell));
      });
      const line = element("tr", row === this.#marked ? "chosen" : "", ...cells);
      if (options.onChoose) {
        line.classList.add("choosable");
        line.onclick = (event) => {
          if (event.target instanceof Element && event.target.closest("a")) return;
          markChosen(line);
          options.chosen = row;
          options.onChoose?.(row);
          this.#mark(row);
        };
      }
      this.#body.append(line);
    }
  }
}
