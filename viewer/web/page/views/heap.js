// The heap explorer: a snapshot by type, holder or root, as its dominator tree or as its leaks, or what
// changed since another snapshot. Choosing a row shows its objects, who holds them and who allocated
// them.
import { setting } from "zprof/address.js";
import { searchBox, segments, toolbar } from "zprof/controls.js";
import { load } from "zprof/data.js";
import { element, emptyView, labelled, takingKeys, warning } from "zprof/dom.js";
import { amount, counted } from "zprof/figures.js";
import { functionsOf, matcher } from "zprof/functions.js";
import { isWithin, loadRange, moment } from "zprof/range.js";
import { changeElement } from "zprof/table.js";
import { dominatorTree } from "zprof/views/heap_dominators.js";
import { leakTable } from "zprof/views/heap_leaks.js";
import { STATES, objectsOf } from "zprof/views/heap_objects.js";
import { ObjectPanel } from "zprof/views/heap_panel.js";
import { chooseSnapshots } from "zprof/views/heap_snapshots.js";
import { bytesOf, sumTable } from "zprof/views/heap_sums.js";

/** @typedef {import("zprof/views/heap_sums.js").Heap} Heap */

const RUNTIMES_OWN = 1;
const UNTRACKED = "[untracked memory]";
const WAYS = /** @type {const} */ (["types", "holders", "roots", "dominators", "leaks"]);
const WAYS_TO_COMPARE = WAYS.slice(0, 2);

/** Only the tree has a row for every object, so only it keeps the chosen one. @param {string} way */
const resetsFor = (way) => ({
  sort: null,
  search: null,
  ...(way !== "dominators" && { node: null }),
});

/** @param {Heap} heap */
function totals({ sums, growth }) {
  const figures = sums.states.map(
    ({ blocks, bytes }, state) =>
      blocks > 0 &&
      labelled(
        STATES[state],
        element("b", {}, amount(bytes, "bytes")),
        ` in ${counted(blocks, "block")}`,
      ),
  );
  const change =
    growth && labelled("change", element("b", {}, changeElement(bytesOf(growth.types), "bytes")));
  return element("div", "details", element("div", "figures", change, ...figures));
}

/** A path through a block that was not recorded is cut there, which moves all beyond it.
 * @param {Heap} heap */
function cutPaths({ growth }) {
  const moved = growth?.holders.find(({ name }) => name === UNTRACKED);
  if (!moved) return [];
  const text = `some blocks were not recorded, so all that is reached through one counts under ${UNTRACKED}. A holder that seems to shrink may only have moved there; the changes by type are of the recorded blocks alone`;
  return [warning(text)];
}

/** @param {import("zprof/range.js").Range} range @param {number} timeNs a snapshot's */
function momentNotice(range, timeNs) {
  const where = isWithin(range, timeNs) ? "within" : "outside";
  return warning(
    `a snapshot is of one moment, so this is the whole heap at ${moment(timeNs)}, ${where} the chosen range`,
  );
}

/** @param {Heap} heap @param {(typeof WAYS)[number]} by @param {boolean} isLive */
function emptiness({ sums, growth, objects }, by, isLive) {
  const another = isLive
    ? "take another snapshot later"
    : "choose another snapshot, or take one with `zprof_snapshot_take()`";
  if (growth)
    return growth[by === "holders" ? by : "types"].length > 0
      ? null
      : emptyView("Nothing changed", another);
  if (!sums.states.some(({ blocks }, state) => blocks > 0 && state !== RUNTIMES_OWN))
    return emptyView(
      "zprof knows of no block in this snapshot",
      `it knows only those that the program allocated while it was recording; ${another}`,
    );
  if (by === "leaks" && objects.graph.leaks.length === 0)
    return emptyView("No block is leaked", "for memory that is still reachable, see Holders");
  if ((by === "types" || by === "holders" || by === "roots") && sums[by].length === 0)
    return emptyView("No block is reachable", "see Leaks for the others");
  return null;
}

/** @param {import("zprof/controls.js").Context} context */
export async function heapView(context) {
  const { id, profile, index } = context;
  const range = await loadRange(context);
  const { shown, base, missing, controls } = chooseSnapshots(context, range);
  if (missing) {
    const remedy = `it was deleted, or is of another run; ${profile.noSnapshot ? "take" : "choose"} another`;
    return [toolbar(...controls), emptyView(`Snapshot ${missing} is gone`, remedy)];
  }
  if (!shown && profile.snapshots.length > 0) {
    const remedy = "widen it or choose one above; the overview has the range's heap by line";
    return [toolbar(...controls), emptyView("No heap snapshot was taken in this range", remedy)];
  }
  if (!shown) {
    const canTake = index.isLive && profile.ending === "still running";
    const remedy = canTake ? "take one with the button above" : profile.noSnapshot;
    return [emptyView("There is no heap snapshot", remedy ?? "")];
  }
  const ways = base ? WAYS_TO_COMPARE : [...WAYS];
  const by = ways.find((way) => way === setting("by")) ?? "types";
  const bar = toolbar(segments("by", ways, by, resetsFor), ...controls);

  const [sums, graph, names, growth] = await Promise.all([
    load("heap_sums", id, shown.place),
    load("heap_graph", id, shown.place),
    load("names", id),
    base ? load("heap_growth", base.profile, id, shown.place, base.place) : null,
  ]);
  const [objects, functions] = [objectsOf(graph), functionsOf(names)];
  const panel = new ObjectPanel(objects, functions);
  const basePlace = base?.profile === id && base.place < shown.place ? base.place : -1;
  const heap = { sums, growth, objects, panel, basePlace };
  const empty = emptiness(heap, by, index.isLive);
  const top = [bar, ...(range ? [momentNotice(range, shown.timeNs)] : [])];
  if (empty) return [...top, empty, totals(heap)];
  if (by === "dominators") {
    const tree = dominatorTree(objects, (node) => panel.showObject(node));
    return [...top, element("div", "split", tree, panel.element), totals(heap)];
  }
  const table =
    by === "leaks"
      ? leakTable(objects, functions, panel)
      : sumTable(heap, by, by === "roots" ? sums.roots : (growth ?? sums)[by]);
  const search = searchBox("Search the heap", (query) => void table.filter(matcher(query)));
  bar.append(search.element);
  return [
    ...top,
    ...cutPaths(heap),
    element("div", "split", takingKeys(table.element), by !== "roots" && panel.element),
    totals(heap),
  ];
}
