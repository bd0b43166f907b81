/* Reads the profile or the process, applies the leak suppressions, and prints or saves a report. */
#include "actions/show_report.h"

#include <stdlib.h>

#include "actions/leak_arguments.h"
#include "actions/live_arguments.h"
#include "actions/open_profile.h"
#include "actions/range_arguments.h"
#include "actions/report_arguments.h"
#include "analysis/costs/estimates.h"
#include "cli/messages.h"
#include "containers/strings.h"
#include "terminal/progress.h"
#include "views/views.h"

static int show(const ecoprof *profile, const char *path, const zp_report_options *options,
                const char *output) {
    int status = zp_profile_protect(path, output);
    if (status != ZP_EXIT_DONE) return status;
    zp_progress_show("analysing %s", path);
    ecoprof_error error;
    bool is_shown = output ? zp_report_save(profile, path, options, output, &error)
                           : zp_report_print(profile, path, options, stdout, &error);
    if (!is_shown) return zp_say_failed("%s", error.message);

    char *miss = zp_report_is_export(options) ? zp_filters_miss(profile, &options->filters) : NULL;
    if (miss) zp_say("%s", miss);
    free(miss);
    /* Folded stacks have no place for a comment. */
    zp_metric metric;
    if (options->view == ZP_VIEW_FOLDED && zp_metric_parse(options->argument, &metric, &error) &&
        zp_estimates_of(profile).of_metric[metric])
        zp_say("these %s are estimates, as the run was in light mode", zp_metrics[metric].name);
    return ZP_EXIT_DONE;
}

/* A heap report of a process that has no snapshot takes the first. */
static ecoprof *read_process(zp_live *live, const zp_report_options *options) {
    ecoprof_error error;
    ecoprof *profile = zp_live_read(live, ZP_ALL_SNAPSHOTS, &error);
    bool needs_snapshot = options->view == ZP_VIEW_HEAP || options->view == ZP_VIEW_HEAPSNAPSHOT;
    if (profile && needs_snapshot && !profile->snapshots.count &&
        !(options->snapshot && profile->peak_snapshot.graph)) {
        ecoprof_free(profile);
        zp_say("%s has no heap snapshot yet, so one is taken now", live->label);
        profile = zp_live_take_snapshot(live, NULL, &error);
    }
    if (!profile) zp_say("%s", error.message);
    return profile;
}

/* A window starts now. It is --from that looks back. */
static int await_window(const zp_arguments *arguments, zp_live *live) {
    int64_t length_ns = 0;
    int status = zp_duration_from(arguments, ZP_OPTION_LAST, &length_ns);
    if (status != ZP_EXIT_DONE || !length_ns) return status;
    if (zp_range_is_given(arguments, ZP_RANGE_OPTIONS))
        return zp_say_misused(
            "--last watches from now on, and --from and --to look back; choose one");
    zp_progress_show("watching %s for %s", live->label,
                     zp_arguments_text(arguments, ZP_OPTION_LAST));
    ecoprof_error error;
    return zp_live_reset(live, &error) && zp_live_wait(live, length_ns, &error)
               ? ZP_EXIT_DONE
               : zp_say_failed("%s", error.message);
}

int zp_view_run(const zp_arguments *arguments, zp_live *live, const char *path) {
    zp_report_options options = {0};
    int status = zp_report_options_from(arguments, &options);
    zp_suppressions suppressions = {0};
    if (status == ZP_EXIT_DONE) status = zp_suppressions_from(arguments, &suppressions);
    if (status == ZP_EXIT_DONE && live) status = await_window(arguments, live);
    if (status != ZP_EXIT_DONE) {
        zp_strings_free(&suppressions);
        return status;
    }

    char *newest = live || path ? NULL : zp_profile_newest();
    if (!path) path = live ? live->label : newest;
    if (path) zp_progress_show("reading %s", path);
    ecoprof *profile = live ? read_process(live, &options) : path ? zp_profile_open(path) : NULL;
    ecoprof_error error;
    if (profile && !zp_range_apply_for_report(arguments, &options, profile, &error)) {
        zp_say("%s", error.message);
        ecoprof_free(profile);
        profile = NULL;
    }
    if (profile) zp_leaks_settle(profile, &suppressions, options.snapshot);
    zp_strings_free(&suppressions);
    status = profile ? show(profile, path, &options, zp_arguments_text(arguments, ZP_OPTION_OUTPUT))
                     : ZP_EXIT_FAILED;
    ecoprof_free(profile);
    free(newest);
    return status;
}
