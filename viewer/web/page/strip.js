// The strip above every view: CPU by thread, and the heap by the lines that allocated most of it.
// Dragging over it chooses a range of the run.
import { go } from "zprof/address.js";
import { load } from "zprof/data.js";
import { element, legend, palette } from "zprof/dom.js";
import { amount } from "zprof/figures.js";
import { chosenRange, hasRange, moment, rounded } from "zprof/range.js";

/** @typedef {import("zprof/range.js").History} History */
/** @typedef {import("zprof/range.js").Range} Range */
/** @typedef {{start: number, end: number, sizes: number[]}} Step each band's size for a while */

/** One for each band. The last is for all that has no name. */
const CPU_COLOURS = ["box-less", "job", "message", "query", "library-3", "task"];
const HEAP_COLOURS = ["bar", "yours-2", "box-more", "literal", "keyword", "task"];
const LEAST_DRAG = 3;

/** @param {History} history @returns {Step[]} in cores */
const cpuSteps = ({ starts, ends, cpu }) =>
  Array.from(starts, (start, slice) => ({
    start,
    end: ends[slice],
    sizes: CPU_COLOURS.map(
      (_, band) => cpu[band * starts.length + slice] / Math.max(ends[slice] - start, 1e7),
    ),
  }));

/** A slice shows its peak. What it ends with is held until the next.
 * @param {History} history @param {number} wall @returns {Step[]} */
function heapSteps({ starts, ends, live, rise }, wall) {
  let held = HEAP_COLOURS.map(() => 0);
  return Array.from(starts).flatMap((start, slice) => {
    /** @param {Float64Array} gains */
    const after = (gains) => held.map((bytes, band) => bytes + gains[band * starts.length + slice]);
    const atPeak = after(rise);
    held = after(live);
    return [
      { start, end: ends[slice], sizes: atPeak },
      { start: ends[slice], end: starts[slice + 1] ?? wall, sizes: held },
    ];
  });
}

/** @param {Step[]} steps */
const highest = (steps) =>
  Math.max(...steps.map(({ sizes }) => sizes.reduce((sum, size) => sum + size)));

/** @param {HTMLCanvasElement} canvas @param {Step[][]} halves @param {number} wall */
function draw(canvas, halves, wall) {
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio) / 2;
  const [pen, colour] = [canvas.getContext("2d"), palette()];
  if (!pen) return;
  halves.forEach((steps, half) => {
    const colours = (half ? HEAP_COLOURS : CPU_COLOURS).map(colour);
    const scale = (height - 2) / Math.max(highest(steps), 1);
    for (const { start, end, sizes } of steps) {
      const left = Math.min(Math.floor((width * start) / wall), width - 1);
      const span = Math.max(Math.floor((width * end) / wall) - left, 1);
      let bottom = height * (half + 1);
      sizes.forEach((size, band) => {
        if (size <= 0) return;
        pen.fillStyle = colours[band];
        pen.fillRect(left, (bottom -= size * scale), span, size * scale);
      });
    }
  });
}

/** @param {string[]} colours @param {string[]} names */
const keyOf = (colours, names) =>
  legend(...names.map((name, band) => /** @type {[string, string]} */ ([colours[band], name])));

/** @param {HTMLElement} area @param {History} history @param {Range} chosen
 * @param {(range: Range) => void} show */
function selectByDragging(area, history, chosen, show) {
  const { wall } = chosen;
  area.onpointerdown = ({ pointerId, clientX: firstX }) => {
    const { left, width } = area.getBoundingClientRect();
    /** @param {number} x */
    const rangeTo = (x) => {
      const [from, to] = [Math.min(firstX, x), Math.max(firstX, x)].map((edge) =>
        Math.min(Math.max(Math.round(((edge - left) / width) * wall * 1e-6) * 1e6, 0), wall),
      );
      return rounded(history, { from, to, wall });
    };
    area.setPointerCapture(pointerId);
    area.onpointermove = ({ clientX }) => show(rangeTo(clientX));
    area.onpointerup = area.onpointercancel = ({ clientX, type }) => {
      area.onpointermove = area.onpointerup = area.onpointercancel = null;
      const { from, to } = rangeTo(clientX);
      if (type !== "pointerup" || Math.abs(clientX - firstX) < LEAST_DRAG || from >= to)
        return show(chosen);
      go({ from: from / 1e9, to: to < wall ? to / 1e9 : null, range: null });
    };
  };
}

/** @param {import("zprof/controls.js").Context} context @returns {Promise<HTMLElement[]>} */
export async function historyStrip(context) {
  const { id, profile } = context;
  const history = profile.hasHistory && (await load("history", id));
  if (!history || history.starts.length < 2) return [];
  const chosen = chosenRange(context, history);
  const halves = [cpuSteps(history), heapSteps(history, chosen.wall)];
  const canvas = element("canvas", { role: "img", ariaLabel: "CPU and heap over the run" });
  new ResizeObserver(() => draw(canvas, halves, chosen.wall)).observe(canvas);
  const [shades, bounds] = [[element("i"), element("i")], element("output")];
  /** @param {Range} range */
  const show = ({ from, to, wall }) => {
    shades[0].style.inset = `0 ${100 - (100 * from) / wall}% 0 0`;
    shades[1].style.inset = `0 0 0 ${(100 * to) / wall}%`;
    bounds.value =
      to - from < wall
        ? `${moment(from)} to ${moment(to)} of ${moment(wall)}`
        : `Drag to choose a range of ${moment(wall)}`;
  };
  show(chosen);
  const area = element("div", "plot", canvas, ...shades);
  selectByDragging(area, history, chosen, show);

  const threads = Array.from(history.threads, (thread) => {
    const { name, tid } = profile.threads[thread - 1];
    return `${name ?? "thread"} (${tid})`;
  });
  const onclick = () => go({ from: null, to: null, range: null });
  const caption = element(
    "div",
    "caption",
    element("b", {}, "CPU"),
    keyOf(CPU_COLOURS, threads),
    element("b", {}, `Heap, up to ${amount(Math.max(highest(halves[1]), 0), "bytes")}`),
    keyOf(HEAP_COLOURS, history.lines),
    bounds,
    hasRange(context) && element("button", { onclick }, "Whole run"),
  );
  return [element("section", { id: "history" }, area, caption)];
}
