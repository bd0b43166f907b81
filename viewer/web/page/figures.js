// Numbers for people, written as in the text reports (../../output/figures.c).

const STEPS = { bytes: ["B", "kB", "MB", "GB", "TB", "PB", "EB"], ns: ["ns", "µs", "ms", "s"] };
const grouping = new Intl.NumberFormat("en-US");
const rounding = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
/** Of an estimate, as a share of it. A smaller standard error is not shown. */
const NOTABLE_ERROR = 0.1;

/** An estimate of light mode is rounded and marked, with its error if that is large.
 * @param {number} value @param {import("zprof/data.js").Unit} unit @returns {string} */
export function amount(value, unit) {
  if (typeof unit !== "string") {
    if (unit.estimateOf === "count") return `~${rounding.format(value)}`;
    const error = value && Math.min(Math.sqrt(unit.sampleBytes / Math.abs(value)), 1);
    const note = error > NOTABLE_ERROR ? ` ±${(100 * error).toFixed(0)}%` : "";
    return `~${amount(value, unit.estimateOf)}${note}`;
  }
  if (unit === "count") return grouping.format(value);
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step + 1 < STEPS[unit].length; step++) value /= 1000;
  const size = Math.abs(value);
  const decimals = step === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${value.toFixed(decimals)} ${STEPS[unit][step]}`;
}

/** @param {number} value @param {import("zprof/data.js").Unit} unit */
export const change = (value, unit) =>
  value === 0 ? "0" : (value > 0 ? "+" : "−") + amount(Math.abs(value), unit);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${amount(count, "count")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} part @param {number} whole */
export function percent(part, whole) {
  const value = whole > 0 ? (100 * part) / whole : 0;
  return value > 0 && value < 0.05 ? "<0.1%" : `${value.toFixed(1)}%`;
}

/** The least of 1, 2, 5, 10, 20 … that is at least `size`: the gap between an axis's ticks.
 * @param {number} size */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(Math.max(size, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= size) ?? 10);
}

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** Names each path by the fewest of its last parts that tell it from the others.
 * @param {Iterable<string>} paths @returns {(path: string) => string} */
export function shortNames(paths) {
  /** @param {string} path */
  const endings = (path) => path.split("/").map((_, i, parts) => parts.slice(-1 - i).join("/"));
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const path of new Set(paths))
    for (const ending of endings(path)) counts.set(ending, (counts.get(ending) ?? 0) + 1);
  return (path) => endings(path).find((ending) => (counts.get(ending) ?? 0) <= 1) ?? path;
}
