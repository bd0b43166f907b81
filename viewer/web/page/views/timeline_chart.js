// Draws each thread's slices under a ruler. A row is in order of time, so a search finds the next
// slice past each pixel, and a frame costs the same however many slices there are.
import { setting, step } from "zprof/address.js";
import { element, fill } from "zprof/dom.js";
import { amount, roundStep } from "zprof/figures.js";
import { shadeOf } from "zprof/functions.js";
import { Viewport, fitted } from "zprof/viewport.js";

/** @typedef {import("zprof/data.js").Parts["timeline"]} Timeline */
/** @typedef {import("zprof/dom.js").Child} Child */
/** The slices from `first` up to `end`. @typedef {{y: number, first: number, end: number, key: string}} Row */

const ROW = 20;
const RULER = 24;
const LANE_TITLE = 26;
const HEAP_LANE = 44;
const NARROWEST_LABEL = 28;
const MARK = 3;
export const FLOW_FIELDS = 5; // its id, whether this is its arrival, thread, depth, time

/** The first index in a range for which `isPast` holds.
 * @param {number} low @param {number} high @param {(index: number) => boolean} isPast */
function bisect(low, high, isPast) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @param {Timeline} timeline */
function layOut({ threads, heapTimes }) {
  let y = RULER + (heapTimes.length > 0 ? HEAP_LANE : 0);
  let first = 0;
  /** @type {Row[]} */
  const rows = [];
  const lanes = threads.map(({ number, name, counts }) => {
    const lane = { y, title: `${name ?? "thread"} · thread ${number}` };
    y += LANE_TITLE;
    for (const [depth, count] of counts.entries()) {
      rows.push({ y, first, end: first + count, key: `${number}_${depth}` });
      [y, first] = [y + ROW, first + count];
    }
    y += 8;
    return lane;
  });
  return { lanes, rows, height: y };
}

/** Each arrow goes from where a thread or a job was created to where it began.
 * @param {Timeline} timeline @param {{y: number}[]} lanes */
function arrowsOf({ flows }, lanes) {
  /** @type {Map<number, {at: number, y: number}[]>} */
  const ends = new Map();
  for (let i = 0; i < flows.length; i += FLOW_FIELDS) {
    const [id, isArrival, thread, depth, at] = flows.subarray(i, i + FLOW_FIELDS);
    const pair = ends.get(id) ?? [];
    pair[isArrival] = { at, y: lanes[thread].y + LANE_TITLE + (depth + isArrival - 0.5) * ROW };
    ends.set(id, pair);
  }
  return [...ends.values()].filter(([from, to]) => from && to);
}

export class TimelineChart {
  /** The slices that match the search, in the order of their numbers. @type {?number[]} */
  #matches = null;
  chosen = -1;
  #timeline;
  #describers;
  #layout;
  #arrows;
  #origin = Infinity;
  #extent = 1;
  #colours;
  /** @type {Viewport} */
  #view;
  details = element("div", { className: "details", ariaLive: "polite" });

  /** @param {Timeline} timeline
   * @param {Record<"figuresOf" | "linksOf", (slice: number) => Child[]>} describers */
  constructor(timeline, describers) {
    const { starts, lengths, labels } = (this.#timeline = timeline);
    this.#describers = describers;
    this.#layout = layOut(timeline);
    this.#arrows = arrowsOf(timeline, this.#layout.lanes);
    const rows = this.#layout.rows.filter(({ first, end }) => first < end);
    for (const { first } of rows) this.#origin = Math.min(this.#origin, starts[first]);
    for (const { end } of rows)
      this.#extent = Math.max(this.#extent, starts[end - 1] + lengths[end - 1] - this.#origin);
    this.#view = new Viewport("Timeline", {
      extent: this.#extent,
      narrowest: timeline.hasTimestamps ? 100 : 4,
      draw: (pen) => this.#draw(pen),
      describe: (x, y) => this.#describe(this.#sliceAt(x, y)),
      click: (x, y) => this.zoomTo(this.#sliceAt(x, y)),
      press: (key) => key === "Escape" && (this.#glideTo(0, this.#extent, -1), true),
    });
    this.#colours = labels.map(({ name, category }) =>
      this.#view.colour(category === "call" ? shadeOf("yours", name ?? "") : category),
    );
    this.element = this.#view.element;
    this.#view.restore();
    this.#choose(this.#sliceOf(setting("event")));
    this.#view.top ||= this.#topFor(this.chosen);
  }

  /** @param {number} slice */
  #rowOf = (slice) => this.#layout.rows.find(({ end }) => slice >= 0 && slice < end);

  /** A slice's thread, depth and start stand for it in an address. @param {number} slice */
  #keyOf = (slice) =>
    slice < 0 ? null : `${this.#rowOf(slice)?.key}_${this.#timeline.starts[slice]}`;

  /** @param {string} key */
  #sliceOf(key) {
    const row = this.#layout.rows.find((each) => key.startsWith(`${each.key}_`));
    if (!row) return -1;
    const start = Number(key.slice(row.key.length + 1));
    const slice = bisect(row.first, row.end, (each) => this.#timeline.starts[each] >= start);
    return slice < row.end && this.#timeline.starts[slice] === start ? slice : -1;
  }

  /** How far to scroll down to have a slice in sight. @param {number} slice */
  #topFor(slice) {
    const { top } = this.#view;
    const height = this.#view.height || innerHeight / 2;
    const y = this.#rowOf(slice)?.y ?? top + RULER;
    return y >= top + RULER && y + ROW <= top + height ? top : Math.max(y - height / 2, 0);
  }

  /** @param {number} slice -1 for none */
  #choose(slice) {
    this.chosen = slice;
    const described = this.#describe(slice);
    const hint = "Click to zoom · Ctrl+wheel and drag to move · Esc shows all";
    if (described)
      fill(this.details, ...described, element("div", "links", ...this.#describers.linksOf(slice)));
    else fill(this.details, element("div", "links faint", hint));
  }

  /** @param {?number[]} matches */
  highlight(matches) {
    this.#matches = matches;
    this.#view.redraw();
  }

  /** @param {number} time */
  #xOf = (time) => this.#view.xOf(time - this.#origin);
  /** @param {number} x */
  #timeAt = (x) => this.#view.positionAt(x) + this.#origin;

  /** The first slice of a range that ends after pixel `x`.
   * @param {number} first @param {number} end @param {number} x */
  #firstPast(first, end, x) {
    const { starts, lengths } = this.#timeline;
    const time = this.#timeAt(x);
    return bisect(first, end, (slice) => starts[slice] + lengths[slice] >= time);
  }

  /** @param {number} x @param {number} y */
  #sliceAt(x, y) {
    const row = this.#layout.rows.find((each) => y + this.#view.top < each.y + ROW);
    if (!row || y < RULER || y + this.#view.top < row.y) return -1;
    const slice = this.#firstPast(row.first, row.end, x - 1);
    return slice < row.end && this.#xOf(this.#timeline.starts[slice]) <= x + 1 ? slice : -1;
  }

  /** @param {number} slice */
  #describe(slice) {
    if (slice < 0) return null;
    const { labels, names } = this.#timeline;
    return [
      element("div", "title", labels[names[slice]].name),
      element("div", "figures", ...this.#describers.figuresOf(slice)),
    ];
  }

  /** @param {number} left @param {number} right @param {number} slice the one to choose, or -1 */
  #glideTo(left, right, slice) {
    this.#choose(slice);
    this.#view.glideTo(left, right, this.#topFor(slice));
    step({ range: this.#view.rangeText(left, right), event: this.#keyOf(slice) });
  }

  /** @param {number} slice */
  zoomTo(slice) {
    if (slice < 0) return;
    const [start, length] = [
      this.#timeline.starts[slice] - this.#origin,
      this.#timeline.lengths[slice],
    ];
    const margin = Math.max(length / 10, this.#timeline.hasTimestamps ? 50 : 2);
    this.#glideTo(
      Math.max(start - margin, 0),
      Math.min(start + length + margin, this.#extent),
      slice,
    );
  }

  /** @param {CanvasRenderingContext2D} pen @returns {number} */
  #draw(pen) {
    const view = this.#view;
    const isInSight = (/** @type {{y: number}} */ { y }) =>
      y > view.top - LANE_TITLE && y < view.top + view.height;
    const ticks = this.#ticks();
    pen.fillStyle = view.colour("hover");
    for (const { x } of ticks) pen.fillRect(x, 0, 1, view.height);
    pen.save();
    pen.translate(0, -Math.round(view.top));
    this.#drawHeap(pen);
    for (const { y, title } of this.#layout.lanes.filter(isInSight)) {
      pen.fillStyle = view.colour("line");
      pen.fillRect(0, y, view.width, 1);
      pen.fillStyle = view.colour("faint");
      pen.fillText(title, 0, y + LANE_TITLE / 2 + 1);
    }
    for (const row of this.#layout.rows.filter(isInSight)) this.#drawRow(pen, row);
    this.#drawArrows(pen);
    pen.restore();

    pen.fillStyle = view.colour("surface");
    pen.fillRect(0, 0, view.width, RULER);
    pen.fillStyle = view.colour("faint");
    for (const { x, label } of ticks) {
      pen.fillRect(x, RULER - 8, 1, 8);
      pen.fillText(label, x + 4, RULER / 2 - 2);
    }
    return this.#layout.height;
  }

  #ticks() {
    const gap = roundStep(130 / this.#view.scale);
    const [unit, name] = gap >= 1e8 ? [1e9, "s"] : [1e6, "ms"];
    const decimals = Math.max(Math.ceil(Math.log10(unit / gap)), 0);
    const ticks = [];
    for (
      let time = Math.ceil(this.#timeAt(0) / gap) * gap;
      this.#xOf(time) < this.#view.width;
      time += gap
    ) {
      const label = this.#timeline.hasTimestamps
        ? `${(time / unit).toFixed(decimals)} ${name}`
        : `event ${amount(time, "count")}`;
      ticks.push({ x: Math.round(this.#xOf(time)), label });
    }
    return ticks;
  }

  /** @param {CanvasRenderingContext2D} pen @param {Row} row */
  #drawRow(pen, { y, first, end }) {
    const { starts, lengths, names, labels } = this.#timeline;
    const view = this.#view;
    for (let slice = this.#firstPast(first, end, 0); slice < end;) {
      const left = Math.max(Math.floor(this.#xOf(starts[slice])), 0);
      if (left > view.width) break;
      const right = Math.min(Math.floor(this.#xOf(starts[slice] + lengths[slice])), view.width + 1);
      const width = right - left > 2 ? right - left - 1 : Math.max(right - left, 1);
      const isFaint = this.#matches?.[this.#firstMatch(slice)] !== slice && this.#matches;
      pen.globalAlpha = isFaint ? 0.22 : 1;
      pen.fillStyle = this.#colours[names[slice]];
      pen.fillRect(left, y, width, ROW - 1);
      if (width >= NARROWEST_LABEL) {
        pen.globalAlpha = isFaint ? 0.45 : 1;
        pen.fillStyle = view.colour("box-text");
        pen.fillText(
          fitted(pen, labels[names[slice]].name ?? "", width - 9),
          left + 5,
          y + ROW / 2,
        );
      }
      if (slice === this.chosen) {
        Object.assign(pen, { strokeStyle: view.colour("text"), lineWidth: 1.5 });
        pen.strokeRect(left + 0.75, y + 0.75, width - 1.5, ROW - 2.5);
      }
      slice = this.#firstPast(slice + 1, end, Math.max(right, left + 1));
    }
    pen.globalAlpha = 1;
    this.#markShortMatches(pen, { y, first, end });
  }

  /** The place among the matches of the first from this slice on. @param {number} slice */
  #firstMatch(slice) {
    const matches = this.#matches ?? [];
    return bisect(0, matches.length, (i) => matches[i] >= slice);
  }

  /** A match that shares its pixel with other slices would not be drawn at all.
   * @param {CanvasRenderingContext2D} pen @param {Omit<Row, "key">} row */
  #markShortMatches(pen, { y, first, end }) {
    const { starts, lengths } = this.#timeline;
    pen.fillStyle = this.#view.colour("link");
    for (let x = 0, slice = first - 1; this.#matches && x <= this.#view.width;) {
      slice = this.#matches[this.#firstMatch(this.#firstPast(slice + 1, end, x))] ?? end;
      if (slice >= end) return;
      x = Math.floor(this.#xOf(starts[slice]));
      if (lengths[slice] * this.#view.scale < MARK) pen.fillRect(x - 1, y, MARK, ROW - 1);
      x += MARK;
    }
  }

  /** @param {CanvasRenderingContext2D} pen */
  #drawHeap(pen) {
    const { heapTimes, heapBytes, heapPeakBytes, isLight } = this.#timeline;
    if (heapTimes.length === 0) return;
    pen.fillStyle = this.#view.colour("library-1");
    for (let x = 0; x < this.#view.width; x++) {
      const time = this.#timeAt(x + 1);
      const bytes = heapBytes[bisect(0, heapTimes.length, (i) => heapTimes[i] > time) - 1] ?? 0;
      pen.fillRect(
        x,
        RULER + HEAP_LANE,
        1,
        (-(HEAP_LANE - 4) * Math.max(bytes, 0)) / heapPeakBytes,
      );
    }
    pen.fillStyle = this.#view.colour("text");
    pen.fillText(
      `heap, up to ${isLight ? "~" : ""}${amount(heapPeakBytes, "bytes")}`,
      0,
      RULER + LANE_TITLE / 2,
    );
  }

  /** Arrows are drawn only where they are few enough to follow. @param {CanvasRenderingContext2D} pen */
  #drawArrows(pen) {
    const [left, right] = [this.#timeAt(0), this.#timeAt(this.#view.width)];
    const inSight = this.#arrows.filter(([from, to]) => from.at <= right && to.at >= left);
    if (inSight.length > 40 || !this.#timeline.hasTimestamps) return;
    const colour = this.#view.colour("faint");
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 1 });
    for (const [from, to] of inSight) {
      const [start, x] = [this.#xOf(from.at), this.#xOf(to.at)];
      pen.stroke(new Path2D(`M${start} ${from.y}V${to.y}H${x}`));
      pen.fill(new Path2D(`M${x + 4} ${to.y}l-6 -3.5v7z`));
    }
  }
}
