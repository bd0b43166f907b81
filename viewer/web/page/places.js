// A range's costs by place: by the clause of the user's code that each row is charged to.
import { load } from "zprof/data.js";
import { loadAmounts } from "zprof/range.js";

/** @typedef {import("zprof/data.js").Column} Column */
/** @typedef {import("zprof/data.js").Parts["places"]} Places */
/** @typedef {import("zprof/controls.js").Context} Context */

/** As in ../../analysis/memory/copies.c. */
const NOTABLE_COPY_BYTES = 64;

/** @param {Column | null} amounts @param {ArrayLike<number>} groups each row's
 * @param {number} count of groups */
export function sumBy(amounts, groups, count) {
  const sums = new Float64Array(count);
  for (let row = 0; amounts && row < groups.length; row++) sums[groups[row]] += amounts[row];
  return sums;
}

/** The recorded metric of that name. Sampled time is called cpu only where time is that of calls.
 * @param {Context} context @param {string} name */
export function metricNamed({ profile }, name) {
  const wanted = name === "cpu" && !profile.isTimeElapsed ? "time" : name;
  return profile.metrics.find((metric) => metric.name === wanted && metric.isRecorded);
}

/** Each row's amount in the range, or null if there is none to give.
 * @param {Context} context @param {string} name */
export async function loadNamed(context, name) {
  const metric = metricNamed(context, name);
  return metric ? loadAmounts(context, metric) : null;
}

/** The copies of one kind and type at each place. Those that are worth a look are the ones by
 * constructor, or if the place has none, the bytewise ones that are not small.
 * @param {Context} context */
export async function loadCopySites(context) {
  const [{ copySites, sitesOfCopies, owners }, ...amounts] = await Promise.all([
    load("places", context.id),
    loadNamed(context, "copies"),
    loadNamed(context, "copy-bytes"),
  ]);
  const [counts, sizes] = amounts.map((each) => sumBy(each, sitesOfCopies, copySites.length));
  const sites = copySites
    .map((site, id) => ({ ...site, count: counts[id], bytes: sizes[id] }))
    .filter(({ count }) => count > 0);
  const constructing = new Set(
    sites.filter(({ kind }) => kind === "constructor").map(({ place }) => place),
  );
  const notable = new Float64Array(owners.length);
  for (const { place, kind, count, bytes } of sites)
    if (constructing.has(place) ? kind === "constructor" : bytes >= NOTABLE_COPY_BYTES * count)
      notable[place] += count;
  return { sites, notable };
}
