// Which snapshot the heap explorer shows, and which it is compared with. The address has their uids,
// which stay when another is deleted; older addresses have their places in the list.
import { note, setting } from "zprof/address.js";
import { choice } from "zprof/controls.js";
import { amount, baseName } from "zprof/figures.js";
import { isWithin } from "zprof/range.js";

/** @typedef {{key: string, title: string, profile: number, place: number, uid: string,
 *   timeNs: number}} Snapshot */

/** @param {import("zprof/controls.js").Context} context @returns {Snapshot[]} */
const allSnapshots = ({ index, id }) =>
  index.profiles.flatMap(({ path, snapshots }, profile) =>
    snapshots.map(({ uid, title, timeNs }, place) => ({
      key: `${profile}.${uid || "peak"}`,
      title: `${profile === id ? "" : `${baseName(path)}: `}${uid ? `${uid}. ${title ?? "snapshot"}` : "near the peak"}, at ${amount(timeNs, "ns")}`,
      profile,
      place,
      timeNs,
      uid: String(uid || "peak"),
    })),
  );

/** `missing` is the uid of one that the address names and the profile does not have. With a range,
 * one from outside it is shown only if the address names it.
 * @param {import("zprof/controls.js").Context} context
 * @param {?import("zprof/range.js").Range} range */
export function chooseSnapshots(context, range) {
  const all = allSnapshots(context);
  const own = all.filter(({ profile }) => profile === context.id);
  // Leaks are best seen at the exit, and holders before the destructors.
  const wantsPeak = context.profile.prefersPeak && setting("by") !== "leaks";
  const within = own.filter(({ timeNs }) => !range || isWithin(range, timeNs));
  const usual = within.filter(({ uid }) => (uid === "peak") === wantsPeak).at(-1) ?? within.at(-1);
  const shown = setting("uid")
    ? own.find(({ uid }) => uid === setting("uid"))
    : (own[Number(setting("snapshot") || -1)] ?? usual);
  const others = all.filter((other) => other !== shown);
  const base = others.find(
    ({ key, profile, place }) =>
      key === setting("base") || `${profile}.${place}` === setting("since"),
  );
  // A running process may take more, and "the last" would then be another.
  if (shown && (context.index.isLive || setting("snapshot")))
    note({ uid: shown.uid, snapshot: null });
  if (setting("since")) note({ base: base?.key ?? null, since: null });
  const isBaseGone = !all.some(({ key }) => key === setting("base"));
  const missing = !shown ? setting("uid") : isBaseGone ? setting("base").split(".")[1] : "";

  const resets = { node: null, leak: null };
  /** @type {[string, string][]} */
  const bases = others.map(({ key, title }) => [key, title]);
  /** @type {[string, string][]} */
  const choices = own.map(({ uid, title }) => [uid, title]);
  const controls = [
    own.length > 0 &&
      choice(
        "uid",
        "Snapshot",
        shown || missing ? choices : [["", "none"], ...choices],
        shown?.uid ?? "",
        resets,
      ),
    (others.length > 0 || setting("base")) &&
      choice(
        "base",
        "Compared with",
        [["", "nothing"], ...bases],
        base || isBaseGone ? setting("base") : "",
        { ...resets, sort: null, holder: null },
      ),
  ];
  return { shown, base, missing, controls };
}
