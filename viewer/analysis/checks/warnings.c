/* Collecting a report's warnings. */
#include "analysis/checks/warnings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/combine/merge.h"
#include "analysis/combine/window.h"
#include "analysis/history/range.h"
#include "analysis/memory/footprint.h"

/* With fewer, a share of one half is uncertain by more than ten points. */
#define ENOUGH_SAMPLES 100
#define LEAST_CHILDREN_NS 10000000

char *zp_describe_ending(const ecoprof_run *run) {
    switch (run->ending) {
    case ECOPROF_ENDING_EXIT:
        return zp_format("exit status %d", run->ending_code);
    case ECOPROF_ENDING_IMMEDIATE_EXIT:
        return zp_format("exit status %d, without destructors", run->ending_code);
    case ECOPROF_ENDING_EXEC:
        return zp_format("ended by exec");
    case ECOPROF_ENDING_SIGNAL:
        if (!sigabbrev_np(run->ending_code))
            return zp_format("killed by signal %d", run->ending_code);
        return zp_format("killed by SIG%s", sigabbrev_np(run->ending_code));
    case ECOPROF_ENDING_RUNNING:
        return zp_format(run->complete ? "detached" : "still running");
    default:
        return zp_format("killed or crashed");
    }
}

static char *describe_cut(const ecoprof *profile) {
    const ecoprof_run *run = &profile->run;
    const int64_t *window_start_ns = ecoprof_find_fact(profile, ZP_FACT_WINDOW_START);
    if (window_start_ns && !ecoprof_find_fact(profile, ZP_FACT_RUN_LENGTH))
        return zp_format("this counts from %.1f s into the run; live and peak bytes, snapshots and "
                         "the timeline are of the whole run",
                         (double)*window_start_ns / 1e9);
    if (run->ending == ECOPROF_ENDING_RUNNING)
        return zp_format("the program was still running%s",
                         window_start_ns ? "" : ", so this is the run so far");
    char *ending = zp_describe_ending(run);
    char *text = zp_format("the run was cut short (%s), so live blocks need not be leaks%s", ending,
                           run->ending == ECOPROF_ENDING_UNKNOWN
                               ? ", and elapsed time counts only up to its last activity"
                               : "");
    free(ending);
    return text;
}

/* The CPU time of the run's child processes if they did most of its work, or else 0. */
static int64_t work_of_children_ns(const ecoprof *profile, bool has_few_samples) {
    const int64_t *children_ns = ecoprof_find_fact(profile, "children_cpu_ns");
    if (!children_ns || *children_ns < LEAST_CHILDREN_NS ||
        ecoprof_find_fact(profile, ZP_FACT_PROCESSES))
        return 0;
    return (uint64_t)*children_ns / (has_few_samples ? 1 : 4) > profile->run.cpu_ns ? *children_ns
                                                                                    : 0;
}

/* Much above 4000 Hz, taking samples slows the program more than it tells. */
static bool can_sample_faster(const ecoprof *profile) {
    return profile->run.clock != ECOPROF_CLOCK_TIMER && profile->run.period_ns > 250000;
}

static zp_warnings collect(const zp_selection *selection, bool shows_time) {
    const ecoprof *profile = selection->profile;
    zp_warnings warnings = {0};
    char *miss = zp_filters_miss(profile, &selection->filters);
    if (miss) ZP_PUSH(&warnings, miss);
    if (selection->routes && zp_metric_is_recorded(profile, ZP_METRIC_CALLS))
        ZP_PUSH(&warnings, zp_format("calls are not counted by route, so with --route there are "
                                     "none, and time is sampled CPU time"));
    if (!profile->run.complete) ZP_PUSH(&warnings, describe_cut(profile));
    for (size_t id = 1; id < profile->warnings.count; id++)
        ZP_PUSH(&warnings,
                zp_format("%s", ecoprof_text(profile, profile->warnings.items[id].text)));
    zp_unseen_memory unseen;
    if (zp_footprint_is_mostly_unseen(profile, &unseen))
        ZP_PUSH(
            &warnings,
            zp_format(
                "most of the RSS (%.0f of %.0f MB) is outside the heap that zprof sees, as with "
                "static data, or memory that was mapped without libc's mmap; see --gc-stats",
                (double)unseen.bytes / 1e6, (double)unseen.of_bytes / 1e6));

    int64_t samples = zp_total(selection, ZP_METRIC_SAMPLES);
    int64_t children_ns = work_of_children_ns(profile, samples < ENOUGH_SAMPLES);
    if (shows_time && children_ns)
        ZP_PUSH(&warnings,
                zp_format("child processes did most of the work (%.2f s of CPU), and it is not in "
                          "this profile; with `zprof run --children` each writes its own",
                          (double)children_ns / 1e9));
    else if (shows_time && !miss && zp_metric_is_recorded(profile, ZP_METRIC_SAMPLES) &&
             samples < ENOUGH_SAMPLES)
        ZP_PUSH(&warnings,
                zp_format("few samples (%" PRId64 "), so CPU shares are rough; give the "
                          "program more work%s",
                          samples, can_sample_faster(profile) ? ", or raise --hz to 4000" : ""));
    return warnings;
}

zp_warnings zp_warnings_of(const zp_selection *selection) {
    return collect(selection, true);
}

zp_warnings zp_warnings_apart_from_cpu(const zp_selection *selection) {
    return collect(selection, false);
}
