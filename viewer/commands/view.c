/* zprof view: any report or export of one profile. */
#include "commands/view.h"

#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/messages.h"
#include "commands/leak_arguments.h"
#include "commands/live_arguments.h"
#include "commands/open_profile.h"
#include "commands/report_arguments.h"
#include "commands/table.h"
#include "containers/strings.h"
#include "report/progress.h"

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
    return ZP_EXIT_DONE;
}

/* A heap report of a process that has no snapshot takes the first. */
static ecoprof *read_process(zp_live *live, const zp_report_options *options) {
    ecoprof_error error;
    ecoprof *profile = zp_live_read(live, ZP_ALL_SNAPSHOTS, &error);
    bool needs_snapshot = options->view == ZP_VIEW_HEAP || options->view == ZP_VIEW_HEAPSNAPSHOT;
    if (profile && needs_snapshot && !profile->snapshots.count) {
        ecoprof_free(profile);
        zp_say("%s has no heap snapshot yet, so one is taken now", live->label);
        profile = zp_live_take_snapshot(live, NULL, &error);
    }
    if (!profile) zp_say("%s", error.message);
    return profile;
}

/* The recording has no history, so a window starts now. */
static int await_window(const zp_arguments *arguments, zp_live *live) {
    int64_t length_ns = 0;
    int status = zp_duration_from(arguments, ZP_OPTION_LAST, &length_ns);
    if (status != ZP_EXIT_DONE || !length_ns) return status;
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
    if (profile) zp_leaks_settle(profile, &suppressions, options.snapshot);
    zp_strings_free(&suppressions);
    status = profile ? show(profile, path, &options, zp_arguments_text(arguments, ZP_OPTION_OUTPUT))
                     : ZP_EXIT_FAILED;
    ecoprof_free(profile);
    free(newest);
    return status;
}

static int view(const zp_arguments *arguments) {
    const char *pid = zp_arguments_text(arguments, ZP_OPTION_PID);
    if (!pid && zp_arguments_has(arguments, ZP_OPTION_LAST))
        return zp_say_misused("--last is for a running program; add --pid PID");
    if (!pid) return zp_view_run(arguments, NULL, arguments->operands[0]);
    if (arguments->operand_count) return zp_say_misused("give either --pid or a FILE, not both");
    zp_live live;
    int status = zp_live_from(pid, &live);
    if (status != ZP_EXIT_DONE) return status;
    status = zp_view_run(arguments, &live, NULL);
    zp_live_close(&live);
    return status;
}

const zp_command zp_command_view = {
    .name = "view",
    .synopsis = "[OPTIONS] [FILE]",
    .summary = "read a profile",
    .description =
        "Prints a profile's summary, or another report of it. Without FILE, it takes the newest\n"
        "profile in this folder. If the program was killed, it first finishes the recording.\n"
        "\n"
        "A METRIC is time, self, calls, wait, allocs, alloc-bytes, temp-allocs, live-bytes,\n"
        "peak-bytes, leaked-bytes, copies or copy-bytes. An RE is a POSIX extended expression.\n",
    .examples =
        (const zp_example[]){
            {"zprof view", "the summary of the newest profile"},
            {"zprof view --text --focus parse app.ecoprof", "more rows, for stacks through parse"},
            {"zprof view --allocation-stacks --mine", "who allocates, without library frames"},
            {"zprof view --folded time -o app.folded", "for speedscope or flamegraph.pl"},
            {"zprof view --pid 4711 --last 10s", "ten seconds of a running program"},
            {0}},
    .groups = ZP_IN(PROCESS) | ZP_IN(WINDOW) | ZP_IN(REPORT) | ZP_IN(EXPORT) | ZP_IN(FILTER) |
              ZP_IN(OUTPUT),
    .most_operands = 1,
    .run = view,
};
