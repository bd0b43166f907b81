/* Scaling: a few sentences on what held the threads back, or nothing. */
#include "analysis/threads/scaling.h"

#include <stdlib.h>

#include "output/figures.h"
#include "report/section.h"

static const char *const shortage_names[] = {[ZP_CORES_SUFFICE] = NULL,
                                             [ZP_CORES_TOO_FEW] = "cores",
                                             [ZP_CORES_RATIONED] = "quota",
                                             [ZP_CORES_TAKEN] = "other_work"};

static char *cause_of(const zp_schedule *schedule, zp_core_shortage shortage) {
    if (shortage == ZP_CORES_RATIONED)
        return zp_format("its cgroup has a quota of %g %s",
                         (double)schedule->quota_millicores / 1000,
                         schedule->quota_millicores == 1000 ? "core" : "cores");
    if (shortage == ZP_CORES_TOO_FEW)
        return zp_format("the process may use only %s", zp_counted(schedule->cores, "core").text);
    return zp_format("other work ran on the same cores");
}

static void print_shortage(const zp_schedule *schedule, const zp_scaling *found, const char *hint,
                           zp_page *page) {
    const int64_t *ns = found->busy.ns;
    char *cause = cause_of(schedule, found->shortage);
    zp_page_paragraph(page, ZP_INK_HEADING, "Cores are short",
                      ": %zu busy threads ran for %s and waited %s for a core; %s%s.%s",
                      found->busy_count, zp_duration(ns[ZP_THREAD_RUNNING]).text,
                      zp_duration(ns[ZP_THREAD_READY]).text, cause,
                      found->is_crowded_out ? ", and other work took much of that" : "", hint);
    free(cause);
}

static int64_t even_share_ns(const zp_team *team) {
    return team->total.ns[ZP_THREAD_RUNNING] / (int64_t)team->size;
}

static void print_uneven(const zp_schedule *schedule, const zp_team *team, const char *hint,
                         zp_page *page) {
    zp_page_paragraph(
        page, ZP_INK_HEADING, "Uneven work",
        ": of %zu threads with the same job, one ran for %s and another for %s; "
        "an even share is %s.%s",
        team->size, zp_duration(schedule->lives[team->busiest].ns[ZP_THREAD_RUNNING]).text,
        zp_duration(team->least_running_ns).text, zp_duration(even_share_ns(team)).text, hint);
}

static void print_stall(const zp_team *team, zp_page *page) {
    zp_page_paragraph(page, ZP_INK_HEADING, "Blocked threads",
                      ": %zu with the same job were blocked for %s of their time. Run with --waits "
                      "to see on what, and who held the lock.",
                      team->size,
                      zp_percent(team->total.ns[ZP_THREAD_BLOCKED], zp_life_ns(&team->total)).text);
}

static void print(const zp_report *report, zp_page *page) {
    zp_schedule schedule = zp_schedule_of(report->selection);
    zp_scaling found = zp_scaling_of(&schedule, report->mine);
    bool is_stalled = found.is_stalled && !zp_metric_is_recorded(report->profile, ZP_METRIC_WAIT);
    const char *hint = report->options->view == ZP_VIEW_THREADS ? "" : " See --threads.";
    if (found.is_uneven || is_stalled || found.shortage) zp_page_blank(page);
    if (found.is_uneven) print_uneven(&schedule, &found.team, found.shortage ? "" : hint, page);
    if (is_stalled) print_stall(&found.team, page);
    if (found.shortage) print_shortage(&schedule, &found, hint, page);
    free(schedule.lives);
}

static void describe(const zp_report *report, json_object *root) {
    zp_schedule schedule = zp_schedule_of(report->selection);
    zp_scaling found = zp_scaling_of(&schedule, report->mine);
    json_object *scaling = zp_json_set_object(root, "scaling");
    zp_json_set_number(scaling, "busy_threads", (int64_t)found.busy_count);
    zp_json_set_text(scaling, "short_of", shortage_names[found.shortage]);
    zp_json_set_flag(scaling, "uneven", found.is_uneven);
    zp_json_set_flag(scaling, "often_blocked", found.is_stalled);
    free(schedule.lives);
}

const zp_section zp_section_scaling = {ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(THREADS), print,
                                       ZP_IN_VIEW(THREADS), describe};
