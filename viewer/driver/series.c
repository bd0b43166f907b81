#include "driver/series.h"

#include <sys/wait.h>

#include "analysis/checks/warnings.h"
#include "analysis/combine/repeats.h"
#include "cli/messages.h"
#include "containers/strings.h"
#include "driver/destination.h"
#include "driver/process.h"
#include "driver/replay.h"

typedef struct {
    zp_ended_run run;
    ecoprof *profile; /* NULL if it left none */
    bool is_interrupted;
} outcome;

static void free_outcome(outcome *made) {
    if (made->profile) ecoprof_free(made->profile);
    free((char *)made->run.output);
}

static outcome run_next(const zp_series_plan *plan, zp_replay *input, int *wait_status,
                        ecoprof_error *error) {
    outcome made = {0};
    if (!zp_replay_begin(input, error)) return made;
    bool has_run = plan->run_once(plan->context, &made.run, error);
    made.is_interrupted = zp_process_stop_signal() != 0;
    bool had_input = zp_replay_end(input, error);
    if (!has_run) return made;
    *wait_status = made.run.writer.wait_status;
    bool is_summarized;
    ecoprof_error unused;
    made.profile = zp_collect_program(&made.run, &is_summarized, had_input ? error : &unused);
    zp_collect_descendants(&made.run, plan->is_quiet);
    if (made.profile && !had_input) {
        ecoprof_free(made.profile);
        made.profile = NULL;
    }
    return made;
}

/* The last good run is about to take the name back. Returns the new one, for free(). */
static char *set_aside(const outcome *failed, const char *wanted) {
    const char *path = failed->run.output;
    if (strcmp(path, wanted) != 0) return zp_format("%s", path);
    size_t stem = strlen(path) - (zp_ends_with(path, ECOPROF_SUFFIX) ? strlen(ECOPROF_SUFFIX) : 0);
    char *aside = zp_format("%.*s.%d" ECOPROF_SUFFIX, (int)stem, path, failed->run.pid);
    if (rename(path, aside) == 0) return aside;
    free(aside);
    return NULL;
}

static void explain_stop(const zp_series_plan *plan, size_t number, const outcome *last,
                         const outcome *good, const ecoprof_error *error) {
    if (!last->profile) {
        if (good->profile) zp_say("run %zu of %ld: %s", number, plan->count, error->message);
    } else if (last->is_interrupted) {
        zp_say("run %zu of %ld was interrupted%s", number, plan->count,
               good->profile ? ", and is left out" : "");
    } else {
        char *ending = zp_describe_ending(&last->profile->run);
        char *aside = good->profile ? set_aside(last, good->run.output) : NULL;
        zp_say("run %zu of %ld failed (%s), so no more were made%s%s", number, plan->count, ending,
               aside ? "; its own profile is " : "", aside ? zp_destination_shown(aside) : "");
        free(aside);
        free(ending);
    }
}

static outcome run_all(const zp_series_plan *plan, zp_replay *input, zp_runs *runs,
                       int *wait_status, ecoprof_error *error) {
    outcome good = {0};
    while (runs->count < (size_t)plan->count) {
        if (runs->count && zp_process_stop_signal()) {
            zp_say("interrupted after run %zu of %ld", runs->count, plan->count);
            *wait_status = W_EXITCODE(0, zp_process_stop_signal());
            break;
        }
        outcome next = run_next(plan, input, wait_status, error);
        if (!next.profile || next.is_interrupted || *wait_status != 0) {
            explain_stop(plan, runs->count + 1, &next, &good, error);
            if (!good.profile) return next;
            if (!next.profile && !*wait_status) *wait_status = W_EXITCODE(ZP_EXIT_FAILED, 0);
            free_outcome(&next);
            break;
        }
        zp_runs_add(runs, next.profile);
        free_outcome(&good);
        good = next;
    }
    return good;
}

ecoprof *zp_run_series(const zp_series_plan *plan, zp_ended_run *kept, int *wait_status,
                       ecoprof_error *error) {
    zp_replay input;
    *kept = (zp_ended_run){0};
    if (!zp_replay_open(&input, error)) return NULL;
    zp_runs runs = {0};
    outcome last = run_all(plan, &input, &runs, wait_status, error);
    zp_replay_close(&input);
    *kept = last.run;
    if (runs.count) zp_runs_store(&runs, last.profile);
    free(runs.totals.items);
    if (!runs.count || ecoprof_write(last.profile, kept->output, error)) return last.profile;
    ecoprof_free(last.profile);
    return NULL;
}
