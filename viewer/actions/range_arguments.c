#include "actions/range_arguments.h"

#include "cli/durations.h"
#include "cli/messages.h"
#include "containers/strings.h"
#include "heap/graph.h"
#include "views/views.h"

bool zp_range_is_given(const zp_arguments *arguments, zp_range_options options) {
    return zp_arguments_has(arguments, options.from) || zp_arguments_has(arguments, options.to);
}

zp_range zp_range_from(const zp_arguments *arguments, zp_range_options options) {
    zp_range range = ZP_WHOLE_RUN;
    const char *from = zp_arguments_text(arguments, options.from);
    const char *to = zp_arguments_text(arguments, options.to);
    if (from) zp_time_parse(from, &range.from_ns);
    if (to) zp_time_parse(to, &range.to_ns);
    return range;
}

ecoprof *zp_range_apply(const zp_arguments *arguments, zp_range_options options, ecoprof *profile) {
    if (!profile || !zp_range_is_given(arguments, options)) return profile;
    ecoprof_error error;
    if (zp_range_narrow(profile, zp_range_from(arguments, options), &error)) return profile;
    zp_say("%s", error.message);
    ecoprof_free(profile);
    return NULL;
}

/* Without these errors, a view would advise recording what was recorded outside the range. */
bool zp_range_apply_for_report(const zp_arguments *arguments, const zp_report_options *options,
                               ecoprof *profile, ecoprof_error *error) {
    if (!zp_range_is_given(arguments, ZP_RANGE_OPTIONS)) return true;
    bool wants_snapshot = options->view == ZP_VIEW_HEAP || options->view == ZP_VIEW_HEAPSNAPSHOT;
    bool wants_timeline =
        options->view == ZP_VIEW_TIMELINE || options->view == ZP_VIEW_CHROME_TRACE;
    wants_snapshot &= zp_snapshot_count(profile) > 0;
    wants_timeline &= ecoprof_find_table(profile, "timeline") != NULL;
    if (!zp_range_narrow(profile, zp_range_from(arguments, ZP_RANGE_OPTIONS), error)) return false;
    if (wants_snapshot && !zp_snapshot_count(profile))
        return ecoprof_fail(
            error, "no heap snapshot was taken in this range; widen it, or use --allocations");
    if (wants_timeline && !ecoprof_find_table(profile, "timeline"))
        return ecoprof_fail(error, "the timeline has no timestamps, so it cannot be narrowed; "
                                   "leave out --from and --to");
    if (zp_report_is_export(options) || wants_timeline) zp_range_say(profile);
    return true;
}

void zp_range_say(const ecoprof *profile) {
    zp_range range;
    int64_t run_ns;
    if (zp_range_of(profile, &range, &run_ns))
        zp_say("this is %s to %s of a run of %s", zp_moment_text(range.from_ns).text,
               zp_moment_text(range.to_ns).text, zp_moment_text(run_ns).text);
}

char *zp_range_label(const ecoprof *profile, const char *path) {
    zp_range range;
    int64_t run_ns;
    if (!zp_range_of(profile, &range, &run_ns)) return zp_format("%s", path);
    return zp_format("%s (%s to %s)", path, zp_moment_text(range.from_ns).text,
                     zp_moment_text(range.to_ns).text);
}
