// What stands above every view: whether its figures are current, and what makes them less sure.
import { setting } from "zprof/address.js";
import { element, sentence, warning } from "zprof/dom.js";
import { hasRange } from "zprof/range.js";

const MOST_IN_SIGHT = 2;
const VIEWS_BY_THREAD = ["flame", "functions"];

/** The first few are in sight, and a click shows the rest. @param {string[]} texts */
export function warningList(texts) {
  const all = texts.map(warning);
  if (all.length <= MOST_IN_SIGHT + 1) return all;
  const rest = all.splice(MOST_IN_SIGHT);
  const summary = element("summary", "warning", `${rest.length} more warnings`);
  return [...all, element("details", {}, summary, ...rest)];
}

/** @param {import("zprof/controls.js").Context} context @param {string} view */
function warningsOf({ profile, metric }, view) {
  // These two lay out their own.
  if (view === "overview" || view === "compare") return [];
  const showsCpu =
    view === "source" ||
    (VIEWS_BY_THREAD.includes(view) && ["time", "cpu", "samples"].includes(metric.name));
  return showsCpu ? profile.warnings : profile.warningsApartFromCpu;
}

/** @param {import("zprof/controls.js").Context} context @param {string} view */
function rangeNotices(context, view) {
  if (!setting("from") && !setting("to")) return [];
  if (!hasRange(context)) return [warning("this profile has no history, so it is shown whole")];
  if (VIEWS_BY_THREAD.includes(view)) return [];
  const text =
    "this view is of the whole run; the flame graph and the functions show the range, and " +
    "`zprof view --html --from TIME --to TIME` narrows every view";
  return [warning(text)];
}

/** @param {import("zprof/controls.js").Context} context @param {string} view */
export function notices(context, view) {
  const isComparing = view === "compare" || setting("base");
  const stale = (isComparing ? context.index.profiles : [context.profile]).flatMap(({ notice }) =>
    notice
      ? [element("p", { className: "warning stale", role: "alert" }, ...sentence(notice))]
      : [],
  );
  const unapplied =
    (setting("thread") || setting("route")) && !VIEWS_BY_THREAD.includes(view)
      ? [element("p", "aside", "This view is of all threads and routes, not only the chosen one.")]
      : [];
  const all = [
    ...stale,
    ...warningList(warningsOf(context, view)),
    ...unapplied,
    ...rangeNotices(context, view),
  ];
  return all.length > 0 ? [element("div", "notices", ...all)] : [];
}
