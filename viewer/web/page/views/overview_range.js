// The overview of a range. The summary that zprof sends is of the whole run, and a page in a file has
// no server to ask for another, so this sums the range's tables, and gives them in the same form.
import { functionTotals, ownCosts, treeOf } from "zprof/call_tree.js";
import { load } from "zprof/data.js";
import { amount, counted, percent } from "zprof/figures.js";
import { functionsOf } from "zprof/functions.js";
import { loadCopySites, loadNamed, metricNamed, sumBy } from "zprof/places.js";
import { amountsWithin, optionsOf, sumOf } from "zprof/range.js";
import { pointsWithin } from "zprof/views/timeline_range.js";

/** @typedef {import("zprof/controls.js").Context} Context */
/** @typedef {import("zprof/data.js").Column} Column */
/** @typedef {import("zprof/data.js").Link} Link */
/** @typedef {import("zprof/data.js").Parts["summary"]} Summary */
/** @typedef {import("zprof/range.js").Range} Range */
/** A table's column, whose rows are numbers. One with no text is not shown.
 * @typedef {{title: string, kind: string, text: (row: number) => ?string,
 *   link?: (row: number) => Partial<Link>}} Field */
/** A metric's sums for some groups, such as places.
 * @typedef {{sums: Column, total: number, show: (value: number) => ?string}} Costs */
/** @typedef {{context: Context, places: import("zprof/places.js").Places,
 *   functions: import("zprof/functions.js").FunctionInfo[]}} Scope */

const ROWS = 10;
const FEWER_ROWS = 5;
/** In choosing "Your lines", the shares of what is not CPU time count this much. */
const LESSER_WEIGHT = 0.1;
/** As in ../../../report/sections/waits.c. */
const IDLE_WEIGHT = 0.01;

/** @param {Context} context @param {string} name @param {Column} sums @returns {Costs} */
function costsOf(context, name, sums) {
  const unit = metricNamed(context, name)?.unit;
  const show = (/** @type {number} */ value) => (unit ? (value ? amount(value, unit) : "-") : null);
  return { sums, total: sumOf(sums), show };
}

/** @param {Scope} scope @param {string} name @param {Column} rowPlaces */
const loadByPlace = async ({ context, places }, name, rowPlaces) =>
  costsOf(context, name, sumBy(await loadNamed(context, name), rowPlaces, places.owners.length));

/** @param {string} title @param {Costs} costs @returns {Field} */
const figures = (title, { sums, show }) => ({
  title,
  kind: "figure",
  text: (row) => show(sums[row]),
});

/** @param {string} title @param {Column} sums @param {number} total @returns {Field} */
const shares = (title, sums, total) => ({
  title,
  kind: "figure",
  text: (row) => (total ? (sums[row] ? percent(sums[row], total) : "-") : null),
});

/** @param {Scope} scope @param {(row: number) => number} placeOf @returns {Field[]} */
function whereFields({ places, functions }, placeOf = (row) => row) {
  const link = (/** @type {number} */ row) => ({
    kind: /** @type {const} */ ("place"),
    id: places.owners[placeOf(row)],
    path: places.paths[places.files[placeOf(row)]],
    line: places.lines[placeOf(row)],
    clause: places.keys[placeOf(row)],
  });
  return [
    { title: "where", kind: "place", text: (row) => functions[link(row).id].place, link },
    { title: "", kind: "text", text: (row) => places.codes[placeOf(row)] },
  ];
}

/** The rows whose score is above 0, largest first. @param {Column} scores @param {number} limit */
function best(scores, limit) {
  /** @type {number[]} */
  const rows = [];
  scores.forEach((score, row) => score > 0 && rows.push(row));
  return rows.sort((a, b) => scores[b] - scores[a]).slice(0, limit);
}

/** @param {string} lead @param {string} text @param {Field[]} fields @param {number[]} rows
 * @returns {Summary["blocks"]} */
function card(lead, text, fields, rows) {
  if (rows.length === 0) return [];
  const cells = rows.flatMap((row) => fields.map((field) => field.text(row)));
  const links = rows.flatMap((row, i) =>
    fields.flatMap(({ link }, k) =>
      link ? [/** @type {Link} */ ({ ...link(row), cell: i * fields.length + k })] : [],
    ),
  );
  return [
    { lead, text, isHeading: true },
    { columns: fields, cells, links },
  ];
}

/** @param {Scope} scope */
async function yourLines(scope) {
  const { context, places, functions } = scope;
  const isYours = (/** @type {number} */ place) => functions[places.owners[place]].kind === "yours";
  if (!places.lines.some((line, place) => line > 0 && isYours(place))) return [];
  const [{ notable }, cpu, allocs, bytes] = await Promise.all([
    loadCopySites(context),
    loadByPlace(scope, "cpu", places.samples),
    loadByPlace(scope, "allocs", places.heap),
    loadByPlace(scope, "alloc-bytes", places.heap),
  ]);
  const copies = costsOf(context, "copies", notable);
  const share = (/** @type {Costs} */ { sums, total }, /** @type {number} */ place) =>
    total && sums[place] / total;
  const scores = places.owners.map((_, place) =>
    isYours(place)
      ? share(cpu, place) +
        LESSER_WEIGHT * (share(allocs, place) + share(bytes, place) + share(copies, place))
      : 0,
  );
  const fields = [
    shares("cpu", cpu.sums, cpu.total),
    figures("allocs", allocs),
    figures("bytes", bytes),
    figures("copies", copies),
    ...whereFields(scope),
  ];
  const rows = best(scores, ROWS).sort((a, b) => cpu.sums[b] - cpu.sums[a]);
  return card("Your lines", "each with the libraries that it calls", fields, rows);
}

/** Each route's counts by value, in order of value.
 * @param {Context} context @param {"latencies" | "statuses"} kind */
async function loadHistograms(context, kind) {
  const part = await load(kind, context.id);
  const counts = await amountsWithin(context, part, part.counts);
  return (/** @type {number} */ route) => {
    /** @type {Map<number, number>} */
    const bars = new Map();
    part.values.forEach((value, row) => {
      if (part.routes[row] === route && counts[row] > 0)
        bars.set(value, (bars.get(value) ?? 0) + counts[row]);
    });
    return [...bars].sort(([a], [b]) => a - b);
  };
}

/** @param {[number, number][]} bars @param {number} hundredths */
function percentile(bars, hundredths) {
  let rank = Math.ceil((bars.reduce((sum, [, count]) => sum + count, 0) * hundredths) / 100);
  const bar = bars.find(([, count]) => (rank -= count) <= 0);
  return bar ? amount(bar[0], "ns") : "-";
}

/** @param {Scope} scope */
async function requests({ context }) {
  const { routes } = context.profile;
  if (routes.length === 0) return [];
  const numbers = new Map(routes.map(({ id }, number) => [id, number]));
  const loadByRoute = async (/** @type {string} */ name) => {
    const metric = metricNamed(context, name);
    const rows = metric && (await load("rows", context.id, true, metric.rows));
    const groups = rows?.routes.map((id) => numbers.get(id) ?? routes.length) ?? [];
    const sums = sumBy(await loadNamed(context, name), groups, routes.length + 1);
    return costsOf(context, name, sums.subarray(0, -1));
  };
  const [latencies, statuses, count, cpu, wait, allocs, bytes, queries] = await Promise.all([
    loadHistograms(context, "latencies"),
    loadHistograms(context, "statuses"),
    ...["requests", "cpu", "wait", "allocs", "alloc-bytes", "queries"].map(loadByRoute),
  ]);
  const statusText = (/** @type {number} */ row) =>
    statuses(routes[row].id)
      .map(([status, n], _, all) => (all.length > 1 ? `${status} ×${amount(n, "count")}` : status))
      .join(", ");
  /** @type {Field[]} */
  const fields = [
    figures("count", count),
    ...[50, 99].map((hundredths) => ({
      title: `p${hundredths}`,
      kind: "figure",
      text: (/** @type {number} */ row) => percentile(latencies(routes[row].id), hundredths),
    })),
    ...Object.entries({ cpu, blocked: wait, allocs, bytes, queries })
      .filter(([, { total }]) => total > 0)
      .map(([title, costs]) => figures(title, costs)),
    { title: "route", kind: "text", text: (row) => routes[row].name },
    { title: "status", kind: "place", text: statusText },
  ];
  const scores = count.sums.map((n, row) => n + cpu.sums[row] + Number(wait.sums[row] > 0));
  const text = `${amount(count.total, "count")} on ${counted(best(scores, Infinity).length, "route")}`;
  return card("Requests", text, fields, best(scores, ROWS));
}

/** @param {Scope} scope */
async function waits(scope) {
  const { context, places } = scope;
  const amounts = await loadNamed(context, "wait");
  if (!amounts) return [];
  const [lock, io, idle] = ["lock", "io", "idle"].map((kind) => {
    const ofKind = amounts.map((ns, row) =>
      places.waitKinds[places.kindsOfWaits[row]] === kind ? ns : 0,
    );
    return costsOf(context, "wait", sumBy(ofKind, places.waits, places.owners.length));
  });
  const [onLocks, onIo, asleep] = [lock, io, idle].map(({ total }) =>
    total ? amount(total, "ns") : "none",
  );
  const scores = lock.sums.map((ns, place) => ns + io.sums[place] + IDLE_WEIGHT * idle.sums[place]);
  return card(
    "Waits",
    `${onLocks} on locks, ${onIo} on I/O, ${asleep} idle or asleep`,
    [figures("lock", lock), figures("I/O", io), figures("idle", idle), ...whereFields(scope)],
    best(scores, FEWER_ROWS),
  );
}

/** @param {Scope} scope */
async function functionTimes({ context, functions }) {
  const metric = metricNamed(context, "time");
  if (!metric) return [];
  const [treePart, rows, amounts] = await Promise.all([
    load("tree", context.id, true),
    load("rows", context.id, true, metric.rows),
    loadNamed(context, "time"),
  ]);
  if (!amounts) return [];
  const tree = treeOf(treePart);
  const { self, total } = functionTotals(tree, ownCosts(tree, rows, amounts), functions.length);
  const whole = sumOf(self);
  /** @type {Field[]} */
  const fields = [
    shares("self", self, whole),
    shares("total", total, whole),
    {
      title: "function",
      kind: "name",
      text: (id) => functions[id].distinct || "[unknown]",
      link: (id) => ({ kind: "function", id, metric: metric.name }),
    },
  ];
  const clock = context.profile.isTimeElapsed ? "in calls" : "of CPU";
  const text = `${amount(whole, "ns")} ${clock}; self includes the libraries that a function calls`;
  return card("Time", text, fields, best(self, FEWER_ROWS));
}

/** @param {Scope} scope */
async function memory(scope) {
  const { heap, mappings } = scope.places;
  const [allocs, bytes, temporary, peak, live, mapped] = await Promise.all([
    ...["allocs", "alloc-bytes", "temp-allocs", "peak-bytes", "live-bytes"].map((name) =>
      loadByPlace(scope, name, heap),
    ),
    loadByPlace(scope, "mapped-bytes", mappings),
  ]);
  const where = whereFields(scope);
  const busiest = allocs.sums.map(
    (count, place) => count / allocs.total + (bytes.total && bytes.sums[place] / bytes.total),
  );
  return [
    ...card(
      "Allocations",
      `${allocs.show(allocs.total)}, of ${bytes.show(bytes.total)}`,
      [
        figures("allocs", allocs),
        figures("bytes", bytes),
        figures("temporary", temporary),
        ...where,
      ],
      best(busiest, FEWER_ROWS),
    ),
    ...card(
      "Heap",
      "at its largest in the range, and at the range's end, whenever it was allocated",
      [figures("at the peak", peak), figures("at the end", live), ...where],
      best(
        peak.sums.map((held, place) => held + live.sums[place]),
        FEWER_ROWS,
      ),
    ),
    ...card(
      "Mappings",
      `${mapped.show(mapped.total)} at the range's end`,
      [figures("mapped", mapped), ...where],
      best(mapped.sums, FEWER_ROWS),
    ),
  ];
}

/** @param {Scope} scope */
async function copySites(scope) {
  const { sites } = await loadCopySites(scope.context);
  const total = (/** @type {boolean} */ isByConstructor) =>
    amount(
      sites.reduce(
        (sum, { kind, count }) => sum + ((kind === "constructor") === isByConstructor ? count : 0),
        0,
      ),
      "count",
    );
  const about = (/** @type {number} */ row) => (sites[row].isEstimate ? "~" : "");
  const typeOf = (/** @type {(typeof sites)[number]} */ { kind, type }) =>
    kind === "constructor" || type?.startsWith("(") ? type : `${type ?? ""} (bytewise)`.trim();
  /** @type {Field[]} */
  const fields = [
    {
      title: "copies",
      kind: "figure",
      text: (row) => about(row) + amount(sites[row].count, "count"),
    },
    { title: "type", kind: "name", text: (row) => typeOf(sites[row]) },
    ...whereFields(scope, (row) => sites[row].place),
  ];
  // A copy by constructor usually allocates, so it costs about as much as a kilobyte does.
  const scores = Float64Array.from(sites, ({ kind, count, bytes }) =>
    kind === "nested" ? 0 : bytes + count * (kind === "constructor" ? 1000 : 60),
  );
  const text = `${total(true)} by constructor, ${total(false)} bytewise`;
  return card("Copies", text, fields, best(scores, FEWER_ROWS));
}

/** @param {Context} context @param {Range} range @returns {Promise<Summary>} */
export async function loadSummaryOfRange(context, range) {
  const [whole, places, names] = await Promise.all([
    load("summary", context.id),
    load("places", context.id),
    load("names", context.id),
  ]);
  const scope = { context, places, functions: functionsOf(names) };
  const cards = await Promise.all(
    [yourLines, requests, waits, functionTimes, memory, copySites].map((make) => make(scope)),
  );
  const rest = `Paths, types and leaks of this range are in \`zprof view ${optionsOf(range)}\`.`;
  const points = pointsWithin(whole.time_ns, range.from, range.to);
  /** The last point is repeated, for the end of the range. @param {Column} column */
  const cut = (column) => {
    const within = column.subarray(...points);
    return Float64Array.from([...within, ...within.subarray(-1)]);
  };
  return {
    isLight: whole.isLight,
    blocks: [
      ...cards.flat(),
      { lead: "More", text: "", isHeading: true },
      { lead: null, text: rest, isHeading: false },
    ],
    time_ns: cut(whole.time_ns).map((time, i, { length }) =>
      i + 1 < length ? Math.max(time, range.from) : range.to,
    ),
    heap_bytes: cut(whole.heap_bytes),
    rss_bytes: cut(whole.rss_bytes),
    zprof_bytes: cut(whole.zprof_bytes),
  };
}
