// What stands above every view: whether its figures are current, and what makes them less sure.
import { setting } from "zprof/address.js";
import { element, sentence, warning } from "zprof/dom.js";
import { amount } from "zprof/figures.js";
import {
  hasRange,
  loadMetricsOfRange,
  loadPeakWithoutPaths,
  loadRange,
  optionsOf,
} from "zprof/range.js";

const MOST_IN_SIGHT = 2;
/** As in ../../analysis/checks/warnings.c. */
const ENOUGH_SAMPLES = 100;
const VIEWS_BY_THREAD = ["flame", "functions"];
const VIEWS_BY_RANGE = [...VIEWS_BY_THREAD, "overview", "source", "timeline", "heap", "sizes"];

/** The first few are in sight, and a click shows the rest. @param {string[]} texts */
export function warningList(texts) {
  const all = texts.map(warning);
  if (all.length <= MOST_IN_SIGHT + 1) return all;
  const rest = all.splice(MOST_IN_SIGHT);
  const summary = element("summary", "warning", `${rest.length} more warnings`);
  return [...all, element("details", {}, summary, ...rest)];
}

/** A range has its own number of samples. @param {import("zprof/controls.js").Context} context */
export async function loadWarningsWithCpu(context) {
  const { warnings } = context.profile;
  if (!hasRange(context)) return warnings;
  const [samples] = await loadMetricsOfRange(context, ["samples"]);
  const others = warnings.filter((text) => !text.startsWith("few samples"));
  return samples?.total < ENOUGH_SAMPLES
    ? [...others, `few samples (${samples.total}) are in this range, so CPU shares are rough`]
    : others;
}

/** @param {import("zprof/controls.js").Context} context @param {string} view */
async function warningsOf(context, view) {
  const { profile, metric } = context;
  // These two lay out their own.
  if (view === "overview" || view === "compare") return [];
  const showsCpu =
    view === "source" ||
    view === "advice" ||
    (VIEWS_BY_THREAD.includes(view) && ["time", "cpu", "samples"].includes(metric.name));
  return showsCpu ? loadWarningsWithCpu(context) : profile.warningsApartFromCpu;
}

/** @param {import("zprof/controls.js").Context} context @param {string} view */
async function rangeNotices(context, view) {
  if (!setting("from") && !setting("to")) return [];
  const range = await loadRange(context);
  if (context.profile.range)
    return [warning(`this page has only \`${context.profile.range}\`, and shows all of that`)];
  if (!range) return [warning("this profile has no history, so it is shown whole")];
  const showsPeak =
    view === "overview" || (VIEWS_BY_THREAD.includes(view) && context.metric.name === "peak-bytes");
  const peak = showsPeak && (await loadPeakWithoutPaths(context));
  if (peak)
    return [
      warning(
        `the range's peak of ${amount(peak, "bytes")} came and went in the run's last moments, so its paths are unknown; those shown are of a smaller heap`,
      ),
    ];
  if (VIEWS_BY_RANGE.includes(view)) return [];
  const command = view === "compare" ? "zprof diff --html" : "zprof ui";
  return [
    warning(
      `this view is of the whole run, not of the chosen range; \`${command} ${optionsOf(range)}\` narrows it`,
    ),
  ];
}

/** @param {import("zprof/controls.js").Context} context @param {string} view */
export async function notices(context, view) {
  const isComparing = view === "compare" || setting("base");
  const stale = (isComparing ? context.index.profiles : [context.profile]).flatMap(({ notice }) =>
    notice
      ? [element("p", { className: "warning stale", role: "alert" }, ...sentence(notice))]
      : [],
  );
  const unapplied =
    (setting("thread") || setting("route")) && ![...VIEWS_BY_THREAD, "sizes"].includes(view)
      ? [element("p", "aside", "This view is of all threads and routes, not only the chosen one.")]
      : [];
  const all = [
    ...stale,
    ...warningList(await warningsOf(context, view)),
    ...unapplied,
    ...(await rangeNotices(context, view)),
  ];
  return all.length > 0 ? [element("div", "notices", ...all)] : [];
}
