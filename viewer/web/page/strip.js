// The strip above every view: CPU by thread, and the heap by the lines that allocated most of it.
// Dragging over it chooses a range of the run.
import { go } from "zprof/address.js";
import { threadName } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { element, legend, palette } from "zprof/dom.js";
import { amount, counted } from "zprof/figures.js";
import { chosenRange, hasRange, moment, rounded, sumOf } from "zprof/range.js";

/** @typedef {import("zprof/range.js").History} History */
/** @typedef {import("zprof/range.js").Range} Range */
/** @typedef {{start: number, end: number, sizes: number[]}} Step each band's size for a while */
/** @typedef {{title: string, steps: Step[], top: number, colours: string[],
 *   names: string[]}} Half */

/** One for each band. The last is for all that has no name. */
const CPU_COLOURS = ["box-less", "job", "message", "query", "library-3", "task"];
const HEAP_COLOURS = ["bar", "yours-2", "box-more", "literal", "keyword", "task"];
const LEAST_DRAG = 3;
/** As a share of a half's height. */
const LEAST_VISIBLE = 0.02;
const SHORTEST_SLICE_NS = 1e7;

/** The process's clock gives the height, and the samples share it among the threads. A filtered
 * profile has only its samples.
 * @param {History} history @param {boolean} hasOneThread @returns {Step[]} in cores */
function cpuSteps({ starts, ends, cpu, used, mostCores }, hasOneThread) {
  // A slice that is closed late has some of the next one's time, and gives that back.
  let excess = 0;
  return Array.from(starts, (start, slice) => {
    const shares = CPU_COLOURS.map((_, band) => cpu[band * starts.length + slice]);
    const length = Math.max(ends[slice] - start, SHORTEST_SLICE_NS);
    const time = (used[slice] ?? sumOf(shares)) + (start === ends[slice - 1] ? excess : 0);
    const cores = Math.min(time / length, mostCores);
    excess = Math.min(time - cores * length, mostCores * SHORTEST_SLICE_NS);
    if (sumOf(shares) <= 0) shares[hasOneThread ? 0 : shares.length - 1] = 1;
    return { start, end: ends[slice], sizes: shares.map((ns) => (cores * ns) / sumOf(shares)) };
  });
}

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
const highest = (steps) => Math.max(0, ...steps.map(({ sizes }) => sumOf(sizes)));

/** @param {HTMLCanvasElement} canvas @param {Half[]} halves @param {number} wall */
function draw(canvas, halves, wall) {
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio) / 2;
  const [pen, colour] = [canvas.getContext("2d"), palette()];
  if (!pen) return;
  halves.forEach(({ steps, top, colours }, half) => {
    const scale = (height - 2) / top;
    for (const { start, end, sizes } of steps) {
      const left = Math.min(Math.floor((width * start) / wall), width - 1);
      const span = Math.max(Math.floor((width * end) / wall) - left, 1);
      let bottom = height * (half + 1);
      sizes.forEach((size, band) => {
        if (size <= 0) return;
        pen.fillStyle = colour(colours[band]);
        pen.fillRect(left, (bottom -= size * scale), span, size * scale);
      });
    }
  });
}

/** @param {Half} half */
function keyOf({ title, steps, top, colours, names }) {
  const rest = colours.length - 1;
  /** @type {[string, string][]} */
  const entries = names.map((name, band) => [colours[band], name]);
  if (steps.some(({ sizes }) => sizes[rest] > LEAST_VISIBLE * top))
    entries.push([colours[rest], "other"]);
  const key = legend(...entries);
  key.prepend(element("b", {}, title));
  return key;
}

/** @param {import("zprof/data.js").Profile} profile @param {History} history @returns {Half[]} */
function halvesOf({ threads, wallNs }, history) {
  const cpu = cpuSteps(history, threads.length === 1 && history.threads.length === 1);
  const heap = heapSteps(history, wallNs);
  const cores = Math.max(Math.ceil(highest(cpu) - LEAST_VISIBLE), 1);
  return [
    {
      title: `CPU, 0 to ${counted(cores, "core")}`,
      steps: cpu,
      top: cores,
      colours: CPU_COLOURS,
      names: Array.from(history.threads, (id) => threadName(threads[id - 1])),
    },
    {
      title: `Heap, up to ${amount(highest(heap), "bytes")}`,
      steps: heap,
      top: Math.max(highest(heap), 1),
      colours: HEAP_COLOURS,
      names: history.lines,
    },
  ];
}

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
  const halves = halvesOf(profile, history);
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

  const onclick = () => go({ from: null, to: null, range: null });
  const caption = element(
    "div",
    "caption",
    ...halves.map(keyOf),
    bounds,
    hasRange(context) && element("button", { onclick }, "Whole run"),
  );
  return [element("section", { id: "history" }, area, caption)];
}
