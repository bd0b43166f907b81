// Cuts the timeline at a range's bounds, as ../../../analysis/history/timeline_range.c does.
import { FLOW_FIELDS } from "zprof/views/timeline_chart.js";

/** @typedef {import("zprof/data.js").Parts["timeline"]} Timeline */

/** As zp_event_kind. */
export const [RESUMED, BEGAN_EARLIER] = [1, 2];
/** The status of a slice that had not ended. */
const CUT = -1;

/** The last size before the range stands for its start.
 * @param {Float64Array} times @param {number} from @param {number} to
 * @returns {[number, number]} the first point, and the end */
export function pointsWithin(times, from, to) {
  const countUpTo = (/** @type {number} */ time) =>
    times.reduce((count, each) => count + Number(each <= time), 0);
  return [Math.max(countUpTo(from) - 1, 0), countUpTo(to)];
}

/** @param {Timeline} timeline @param {import("zprof/range.js").Range} range @returns {Timeline} */
export function timelineWithin(timeline, { from, to: bound, wall }) {
  // What happens at the exit is timed a little after the end of the run.
  const to = bound < wall ? bound : Infinity;
  const { starts, lengths, names, statuses, entries, flows, heapTimes, heapBytes } = timeline;
  /** @type {number[]} */
  const kept = [];
  let slice = 0;
  const keepOfRow = (/** @type {number} */ count) => {
    const before = kept.length;
    for (const end = slice + count; slice < end; slice++)
      if (starts[slice] < to && starts[slice] + lengths[slice] >= from) kept.push(slice);
    return kept.length - before;
  };
  const threads = timeline.threads.map((thread) => ({
    ...thread,
    counts: thread.counts.map(keepOfRow),
  }));
  const column = (/** @type {(slice: number) => number} */ value) =>
    new Float64Array(kept.length).map((_, i) => value(kept[i]));
  const timeOfFlow = (/** @type {number} */ i) => flows[i - (i % FLOW_FIELDS) + FLOW_FIELDS - 1];
  const points = pointsWithin(heapTimes, from, to);
  return {
    ...timeline,
    threads,
    starts: column((i) => Math.max(starts[i], from)),
    lengths: column((i) => Math.min(starts[i] + lengths[i], to) - Math.max(starts[i], from)),
    names: column((i) => names[i]),
    statuses: column((i) => (starts[i] + lengths[i] > to ? CUT : statuses[i])),
    entries: column((i) => (starts[i] < from ? BEGAN_EARLIER : entries[i])),
    flows: flows.filter((_, i) => timeOfFlow(i) >= from && timeOfFlow(i) < to),
    heapTimes: heapTimes.slice(...points).map((time) => Math.max(time, from)),
    heapBytes: heapBytes.slice(...points),
  };
}
