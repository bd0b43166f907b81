// Loads the parts that ../parts/ makes: from this document if it holds them, else from the server.

/**
 * @typedef {Float64Array} Column
 * @typedef {"count" | "bytes" | "ns"} ExactUnit
 * @typedef {ExactUnit | {estimateOf: ExactUnit, sampleBytes: number}} Unit
 * @typedef {{id: number, name: string, unit: Unit, remedy: string, rows: number,
 *   isRecorded: boolean, isEstimate: boolean, total: number, best: string}} Metric
 * @typedef {{path: string, notice: ?string, program: ?string, ending: string, wallNs: number,
 *   warnings: string[], warningsApartFromCpu: string[],
 *   hasHistory: boolean, range: ?string,
 *   isTimeElapsed: boolean, noSnapshot: ?string, metrics: Metric[],
 *   threads: {id: number, name: ?string, tid: number, count: number}[],
 *   routes: {id: number, name: string}[],
 *   prefersPeak: boolean, snapshots: {uid: number, title: ?string, timeNs: number}[]}} Profile
 * @typedef {{text: string, view: "overview" | "heap", fromNs: number, toNs: number}} Ending
 * @typedef {{lead: ?string, text: ?string, isHeading: boolean, ending?: Ending}} Paragraph
 * @typedef {{cell: number, kind: "function" | "place" | "step", id: number, metric: string,
 *   repeats: number, path: ?string, line: number, clause: number, rest: ?string,
 *   isIndirect: boolean}} Link
 * @typedef {{columns: {title: ?string, kind: string}[], cells: (?string)[], links: Link[]}} Grid
 * @typedef {{file: ?string, line: ?number}} Place
 * @typedef {{changes: number[], code: ?string, isGone: boolean, before: Place,
 *   after: Place}} ChangedLine
 * @typedef {{brief: string[], distinct: string[], full: string[], paths: string[], path: Column,
 *   line: Column, flags: Column}} NamesPart
 * @typedef {{kind: "none" | "sum" | "elapsed" | "level" | "peak"} &
 *   Record<"rows" | "slices" | "gains", Column>} GainsPart
 * @typedef {{functions: Uint32Array, callers: Uint32Array}} TreePart
 * @typedef {{name: ?string, brief: ?string, blocks: number, bytes: number,
 *   retained: number}} HeapSum
 * @typedef {Place & {kind: string, clause: number, text: string, saving: string, grounds: ?string,
 *   isProven: boolean}} Advice
 * @typedef {{id: number, blocks: number, direct: number, indirect: number}} Leak
 *
 * @typedef {object} Parts
 * @property {{opening: ?string, isMine: boolean, isServed: boolean, isLive: boolean,
 *   filters: string[], profiles: Profile[]}} index
 * @property {{blocks: (Paragraph | Grid)[], isLight: boolean,
 *   time_ns: Column, heap_bytes: Column, rss_bytes: Column, zprof_bytes: Column}} summary
 * @property {{lines: string[], mostCores: number} & Record<"starts" | "ends" | "peaks" |
 *   "threads" | "cpu" | "used" | "live" | "rise", Column>} history
 * @property {GainsPart} gains
 * @property {GainsPart & Record<"routes" | "values" | "counts", Column>} latencies
 * @property {GainsPart & Record<"routes" | "values" | "counts", Column>} statuses
 * @property {TreePart & {nodes: Uint32Array, paths: string[], codes: string[], waitKinds: string[],
 *   copySites: {place: number, kind: string, type: ?string, isEstimate: boolean}[]} &
 *   Record<"owners" | "files" | "lines" | "keys" | "samples" | "heap" | "waits" | "copies" |
 *   "mappings" | "sitesOfCopies" | "kindsOfWaits" | "runtimeRows", Column>} places
 * @property {{pieces: Advice[], gaps: string[], whyNone: string}} advice
 * @property {NamesPart} names
 * @property {TreePart} tree
 * @property {{nodes: Uint32Array, threads: Column, routes: Column}} rows
 * @property {{amounts: Column}} amounts
 * @property {{self: Column, total: Column}} totals
 * @property {{paths: string[], texts: string[], files: Column, lines: Column, firstClause: number,
 *   clauses: Column, notableCopies: Column} & Record<"cpu" | "withCallees" | "wait" | "allocs" | "alloc-bytes" |
 *   "copies", Column | undefined>} source
 * @property {{refusal: ?string, lack: ?string, hasTimestamps: boolean, dropped: number,
 *   omitted: number, heapPeakBytes: number, isLight: boolean,
 *   labels: {name: ?string, category: string, id: number}[],
 *   threads: {number: number, name: ?string, counts: number[]}[]} &
 *   Record<"starts" | "lengths" | "names" | "statuses" | "entries" | "flows" | "heapTimes" |
 *   "heapBytes", Column>} timeline
 * @property {{lack: ?string, lineOfRow: Column, classOfRow: Column,
 *   lines: {place: ?string, code: string, file?: string, line?: number, clause: number}[]}} sizes
 * @property {{types: HeapSum[], holders: HeapSum[], pairs: HeapSum[], roots: HeapSum[],
 *   states: {blocks: number, bytes: number}[]}} heap_sums
 * @property {{types: HeapSum[], holders: HeapSum[], pairs: HeapSum[]}} heap_growth
 * @property {{fields: string[], paths: string[], holders: string[], leaks: Leak[],
 *   types: {name: ?string, brief: ?string, kind: number}[]} &
 *   Record<"addresses" | "sizes" | "retained" | "states" | "dominators" | "parents" |
 *   "parentFields" | "typeIds" | "edges" | "retainerCounts" | "stacks" | "frames" |
 *   "holderIds" | "leakIds" | "firstSnapshots", Column>} heap_graph
 * @property {NamesPart & {refusal: ?string, warnings: string[], lacks: string[],
 *   verdicts: string[]}} comparison
 * @property {{lines: ChangedLine[]}} changed_lines
 * @property {TreePart} joint_tree
 * @property {Record<"before" | "after" | "isNoise" | "selfBefore" | "selfAfter" | "isSelfNoise",
 *   Column>} changes
 */

/** The server has newer profiles than the page. */
export class StaleData extends Error {}

/** @type {Map<string, Promise<any>>} */
const loaded = new Map();
let edition = "";

/** The columns that number the nodes of a tree, and so are both long and small. */
const INDEX_COLUMNS = ["functions", "callers", "nodes"];

/**
 * Reads zigzag varints from `at`, and returns where they end. The first four bytes of each are
 * gathered as an integer, which is several times as fast as the rest.
 * @param {Uint8Array} bytes @param {number} at @param {Column | Uint32Array} column
 * @param {boolean} isDelta
 */
function fillColumn(bytes, at, column, isDelta) {
  for (let i = 0, last = 0; i < column.length; i++) {
    let byte = bytes[at++];
    const isNegative = byte & 1;
    let low = (byte & 127) >> 1;
    for (let shift = 6; byte > 127 && shift < 27; shift += 7)
      low |= ((byte = bytes[at++]) & 127) << shift;
    let size = low;
    for (let scale = 2 ** 27; byte > 127; scale *= 128)
      size += ((byte = bytes[at++]) & 127) * scale;
    const value = last + (isNegative ? -size - 1 : size);
    column[i] = value;
    if (isDelta) last = value;
  }
  return at;
}

/** @param {Uint8Array} bytes */
function decode(bytes) {
  const length = new Float64Array(1);
  let at = fillColumn(bytes, 0, length, false);
  const part = JSON.parse(new TextDecoder().decode(bytes.subarray(at, (at += length[0]))));
  for (const [name, count, isDelta] of part.columns) {
    const isIndex = INDEX_COLUMNS.includes(name);
    part[name] = isIndex ? new Uint32Array(count) : new Float64Array(count);
    at = fillColumn(bytes, at, part[name], isDelta);
  }
  return part;
}

/** A large file is still being parsed when its first view is drawn. @param {string} name */
async function findEmbedded(name) {
  for (;;) {
    const element = document.getElementById(`part-${name}`);
    if (element?.nextSibling || document.readyState !== "loading") return element;
    await new Promise((resolve) => setTimeout(resolve, 4));
  }
}

/** @param {string} base64 @returns {Uint8Array<ArrayBuffer>} */
function bytesOf(base64) {
  const { fromBase64 } = /** @type {any} */ (Uint8Array); // only in newer browsers
  if (fromBase64) return fromBase64(base64);
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {string} base64 */
function inflate(base64) {
  const bytes = bytesOf(base64);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

/** @param {string} name */
async function request(name) {
  const query = new URLSearchParams(location.search); // it may hold the token
  if (name !== "index") query.set("edition", edition);
  const response = await fetch(`${location.pathname}/data/${name}?${query}`).catch(() => {
    throw new Error("The server does not answer. Start zprof ui again, then reload.");
  });
  if (response.status === 409) throw new StaleData();
  if (!response.ok) throw new Error(await response.text());
  edition = response.headers.get("Zprof-Edition") ?? "";
  return response;
}

/** @param {string} name */
async function read(name) {
  const element = await findEmbedded(name);
  if (!element && (location.protocol === "file:" || document.getElementById("part-index")))
    throw new Error("This file is cut short. Write it again with zprof view --html.");
  const response = element ? inflate(element.textContent ?? "") : await request(name);
  return decode(new Uint8Array(await response.arrayBuffer()));
}

/**
 * @template {keyof Parts} Kind
 * @param {Kind} kind
 * @param {(number | boolean)[]} place on the kind's axes, as in ../parts/parts.h
 * @returns {Promise<Parts[Kind]>}
 */
export function load(kind, ...place) {
  const name = [kind, ...place.map(Number)].join("-");
  const part = loaded.get(name) ?? read(name);
  loaded.set(name, part);
  part.catch(() => loaded.delete(name));
  return part;
}

/** Makes every part load afresh. */
export const forget = () => loaded.clear();

/**
 * Wraps `make` so that it runs once for each part.
 * @template {object} Part, Result
 * @param {(part: Part) => Result} make
 * @returns {(part: Part) => Result}
 */
export function oncePerPart(make) {
  const made = new WeakMap();
  return (part) => {
    if (!made.has(part)) made.set(part, make(part));
    return made.get(part);
  };
}
