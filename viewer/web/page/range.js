// The range of the run that the address names, and a metric's rows within it. The sums are those of
// ../../analysis/history/history.c.
import { setting } from "zprof/address.js";
import { load, oncePerPart } from "zprof/data.js";
import { amount as figure } from "zprof/figures.js";

/** @typedef {import("zprof/data.js").Column} Column */
/** @typedef {import("zprof/data.js").Parts["history"]} History */
/** @typedef {import("zprof/data.js").Parts["gains"]} Gains */
/** @typedef {import("zprof/controls.js").Context} Context */
/** @typedef {{from: number, to: number, wall: number}} Range in nanoseconds */

/** @param {Context} context */
export const hasRange = ({ profile }) =>
  profile.hasHistory && Boolean(setting("from") || setting("to"));

/** @param {number} time */
export const moment = (time) => `${Number((time / 1e9).toFixed(3))}s`;

/** What gives a command the same range. @param {Range} range */
export const optionsOf = ({ from, to, wall }) =>
  `--from ${moment(from)}${to < wall ? ` --to ${moment(to)}` : ""}`;

/** Whether a moment is in the range. What happens at the exit is timed a little after the end.
 * @param {Range} range @param {number} time */
export const isWithin = ({ from, to, wall }, time) => time >= from && (time < to || to >= wall);

/** @param {History} history @param {number} time @param {number} wall */
const slicesBefore = ({ ends }, time, wall) =>
  time >= wall ? ends.length : time > 0 ? ends.filter((end) => end <= time).length : 0;

/** Moves the bounds out of any slice: to its nearer edge, or outwards if nothing would be left.
 * @param {History} history @param {Range} range @returns {Range} */
export function rounded({ starts, ends }, { from, to, wall }) {
  /** @param {number} time */
  const edges = (time) => {
    const slice = ends.findIndex((end) => end > time);
    return slice >= 0 && starts[slice] < time ? [starts[slice], ends[slice]] : [time, time];
  };
  const [first, last] = [from, to].map((time) => {
    const [start, end] = edges(time);
    return time - start <= end - time ? start : end;
  });
  return first < last
    ? { from: first, to: last, wall }
    : { from: edges(from)[0], to: edges(to)[1], wall };
}

/** The address has seconds. Bounds that make no sense are the run's.
 * @param {Context} context @param {History} history */
export function chosenRange({ profile: { wallNs: wall } }, history) {
  const [from, to] = ["from", "to"].map((key) => Math.round(parseFloat(setting(key)) * 1e9));
  const range = { from: from > 0 ? from : 0, to: to < wall ? to : wall, wall };
  return range.from < range.to ? rounded(history, range) : { from: 0, to: wall, wall };
}

/** @param {number} elapsed @param {number} start @param {number} end @param {number} time */
function partBefore(elapsed, start, end, time) {
  start = Math.max(Math.min(start, end - elapsed), 0);
  if (time <= start) return 0;
  return time >= end ? elapsed : Math.floor((elapsed * (time - start)) / (end - start));
}

/** @param {History} history @param {Gains} past @param {Column} totals @param {number} time
 * @param {number} wall */
function amountsAt(history, { kind, rows, slices, gains }, totals, time, wall) {
  const count = slicesBefore(history, time, wall);
  const { starts, ends } = history;
  if (kind === "elapsed" ? time >= wall : count === ends.length) return totals.slice();
  const amounts = new Float64Array(totals.length);
  if (kind !== "elapsed") {
    for (let i = 0; i < rows.length; i++) if (slices[i] < count) amounts[rows[i]] += gains[i];
    return amounts;
  }
  const open = totals.slice();
  for (let i = 0; i < rows.length; i++) {
    open[rows[i]] -= gains[i];
    amounts[rows[i]] += partBefore(gains[i], starts[slices[i]], ends[slices[i]], time);
  }
  return amounts.map((amount, row) => amount + partBefore(open[row], wall, wall, time));
}

/** @param {Column | number[]} values */
export function sumOf(values) {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum;
}

/** @param {Context} context @param {History} history @param {Gains} past @param {Column} totals
 * @param {Range} range */
async function bytesAtPeak({ id, profile }, history, past, totals, { from, to, wall }) {
  const live = profile.metrics.find(({ name }) => name === "live-bytes")?.id ?? 0;
  const [livePast, { amounts }] = await Promise.all([
    load("gains", id, live),
    load("amounts", id, live),
  ]);
  const liveAt = (/** @type {number} */ time) => amountsAt(history, livePast, amounts, time, wall);
  const first = slicesBefore(history, from, wall);
  const runPeak = Math.max(...history.peaks);
  // The rows of the last slice's peak are known only if it is the run's.
  const known = history.peaks.at(-1) === runPeak ? history.peaks : history.peaks.subarray(0, -1);
  const peaks = known.subarray(first, slicesBefore(history, to, wall));
  const most = Math.max(0, ...peaks);
  if (most > 0 && most === runPeak) return totals;
  const candidates = [liveAt(from), liveAt(to)];
  if (most > 0) {
    const slice = first + peaks.indexOf(most);
    const bytes = liveAt(history.starts[slice]);
    past.rows.forEach((row, i) => (bytes[row] += past.slices[i] === slice ? past.gains[i] : 0));
    candidates.unshift(bytes);
  }
  return candidates.reduce((best, bytes) => (sumOf(bytes) > sumOf(best) ? bytes : best));
}

/** Rows below 0, as where blocks were resized, are made up for by the others.
 * @param {Column} amounts */
function withoutDeficits(amounts) {
  let deficit = amounts.reduce((sum, amount) => sum - Math.min(amount, 0), 0);
  return amounts.map((amount) => {
    const taken = Math.min(amount, deficit);
    deficit -= Math.max(taken, 0);
    return amount - taken;
  });
}

/** The chosen range, or null if there is none. @param {Context} context */
export const loadRange = async (context) =>
  hasRange(context) ? chosenRange(context, await load("history", context.id)) : null;

/** @param {Context} context @param {Gains} past @param {Column} totals */
export async function amountsWithin(context, past, totals) {
  const history = await load("history", context.id);
  const range = chosenRange(context, history);
  if (past.kind === "peak")
    return withoutDeficits(await bytesAtPeak(context, history, past, totals, range));
  const amounts = amountsAt(history, past, totals, range.to, range.wall);
  if (past.kind !== "level")
    amountsAt(history, past, totals, range.from, range.wall).forEach(
      (before, row) => (amounts[row] -= before),
    );
  return withoutDeficits(amounts);
}

/** Several tables of a view need each metric. A context lasts for one drawing, and so one range. */
const narrowedOf = oncePerPart(() => /** @type {Map<number, Promise<?Column>>} */ (new Map()));

/** The metric's amount in each row for the chosen range, or null if it is not kept over time.
 * @param {Context} context @param {import("zprof/data.js").Metric} metric */
export async function loadAmounts(context, metric) {
  const whole = load("amounts", context.id, metric.id);
  if (!hasRange(context)) return (await whole).amounts;
  const known = narrowedOf(context);
  const narrowed =
    known.get(metric.id) ??
    Promise.all([whole, load("gains", context.id, metric.id)]).then(([{ amounts }, past]) =>
      past.kind === "none" ? null : amountsWithin(context, past, amounts),
    );
  known.set(metric.id, narrowed);
  return narrowed;
}

/** The peak of the run's last slice, if that is the range's and its paths are unknown; or else 0.
 * @param {Context} context */
export async function loadPeakWithoutPaths(context) {
  const metric = context.profile.metrics.find(({ name }) => name === "peak-bytes");
  const history = await load("history", context.id);
  const { from, to, wall } = chosenRange(context, history);
  const last = history.peaks.length - 1;
  const hasLast =
    slicesBefore(history, from, wall) <= last && slicesBefore(history, to, wall) > last;
  if (!metric?.isRecorded || !hasLast || history.peaks[last] <= 0) return 0;
  const known = sumOf((await loadAmounts(context, metric)) ?? new Float64Array());
  return history.peaks[last] > known * 1.01 + 65536 ? history.peaks[last] : 0;
}

/** Those of the named metrics that the range has, each with the range's total.
 * @param {Context} context @param {string[]} names */
export async function loadMetricsOfRange(context, names) {
  const wanted = context.profile.metrics.filter(
    ({ name, isRecorded }) => isRecorded && names.includes(name),
  );
  const [lastPeak, { runtimeRows }, ...all] = await Promise.all([
    names.includes("peak-bytes") && loadPeakWithoutPaths(context),
    names.includes("live-bytes") ? load("places", context.id) : { runtimeRows: new Float64Array() },
    ...wanted.map((metric) => loadAmounts(context, metric)),
  ]);
  return wanted.flatMap((metric, i) => {
    const amounts = all[i];
    if (!amounts) return [];
    const total = (metric.name === "peak-bytes" && lastPeak) || sumOf(amounts);
    const runtimes =
      metric.name === "live-bytes" ? sumOf(runtimeRows.map((row) => amounts[row])) : 0;
    return [{ ...metric, total, best: figure(total - runtimes, metric.unit) }];
  });
}
