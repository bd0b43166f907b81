/* The report of --threads: where each thread's time went, and how many ran at once. */
#include "analysis/threads/schedule.h"

#include <stdlib.h>

#include "analysis/combine/window.h"
#include "analysis/costs/ranking.h"
#include "analysis/source/names.h"
#include "analysis/threads/jobs.h"
#include "output/figures.h"
#include "report/section.h"

#define ROWS 8

static const char *const state_keys[ZP_THREAD_STATES] = {"running_us", "ready_us", "blocked_us",
                                                         "unknown_us"};

static zp_ranking busiest_first(const zp_report *report, const zp_schedule *schedule) {
    size_t count = report->profile->threads.count;
    int64_t *scores = zp_allocate(count, sizeof *scores);
    for (size_t id = 1; id < count; id++)
        if (!report->selection->threads || report->selection->threads[id])
            scores[id] = 1 + schedule->lives[id].ns[ZP_THREAD_RUNNING];
    zp_ranking top = zp_rank(scores, count, zp_report_rows(report, ROWS));
    free(scores);
    return top;
}

/* NULL where the profile cannot tell. */
static const int64_t *known_ns(const zp_schedule *schedule, const zp_life *life,
                               zp_thread_state state) {
    bool is_sampled =
        state == ZP_THREAD_RUNNING && zp_metric_is_recorded(schedule->profile, ZP_METRIC_CPU);
    return schedule->is_recorded || is_sampled ? &life->ns[state] : NULL;
}

static double mean_running(const zp_schedule *schedule) {
    uint64_t wall_ns = schedule->profile->run.wall_ns;
    return wall_ns ? (double)schedule->total.ns[ZP_THREAD_RUNNING] / (double)wall_ns : 0;
}

static void print_heading(const zp_schedule *schedule, zp_page *page) {
    char mean[64] = "", cores[96] = "", quota[64] = "";
    if (schedule->is_one_run && mean_running(schedule) > 0)
        snprintf(mean, sizeof mean, ": on average %.2f ran at once", mean_running(schedule));
    if (*mean && schedule->cores)
        snprintf(cores, sizeof cores, ", with %s to use", zp_counted(schedule->cores, "core").text);
    if (*mean && schedule->quota_millicores)
        snprintf(quota, sizeof quota, ", under a quota of %g",
                 (double)schedule->quota_millicores / 1000);
    zp_page_heading(page, "Threads", "%s%s%s", mean, cores, quota);
}

static void print_threads(const zp_report *report, const zp_schedule *schedule, zp_page *page) {
    static const zp_column columns[] = {
        {"running", ZP_COLUMN_FIGURE}, {"", ZP_COLUMN_FIGURE},
        {"no core", ZP_COLUMN_FIGURE}, {"blocked", ZP_COLUMN_FIGURE},
        {"unknown", ZP_COLUMN_FIGURE}, {"started", ZP_COLUMN_FIGURE},
        {"tid", ZP_COLUMN_FIGURE},     {"name", ZP_COLUMN_TEXT},
        {"mostly in", ZP_COLUMN_NAME}, {0}};
    zp_ranking top = busiest_first(report, schedule);
    ecoprof_id *jobs = zp_hottest_functions(report->mine);
    zp_grid *grid = zp_page_grid(page, columns, ROWS);
    for (size_t i = 0; i < top.count; i++) {
        const zp_life *life = &schedule->lives[top.ids[i]];
        const ecoprof_thread *thread = &report->profile->threads.items[top.ids[i]];
        bool is_many = thread->thread_count > 1;
        for (zp_thread_state state = 0; state < ZP_THREAD_STATES; state++) {
            bool is_shown = state != ZP_THREAD_UNKNOWN || schedule->total.ns[state];
            zp_grid_amount(grid, ZP_METRIC_WAIT, is_shown ? known_ns(schedule, life, state) : NULL,
                           0);
            if (state == ZP_THREAD_RUNNING)
                zp_grid_share(grid, schedule->is_recorded ? life->ns : NULL, state,
                              zp_life_ns(life));
        }
        zp_grid_amount(grid, ZP_METRIC_WAIT,
                       schedule->has_starts && !is_many ? &life->start_ns : NULL, 0);
        zp_grid_take(grid, thread->tid ? zp_format("%u", thread->tid) : NULL);
        const char *name = ecoprof_text(report->profile, thread->name);
        zp_grid_take(grid, is_many ? zp_format("%s%s(%s)", name, *name ? " " : "",
                                               zp_counted(thread->thread_count, "thread").text)
                                   : zp_format("%s", name));
        ecoprof_id hottest = jobs[top.ids[i]];
        zp_grid_take(grid,
                     hottest ? zp_name_shorten(zp_function_name(report->profile, hottest, false), 0)
                             : NULL);
    }
    size_t left_out = report->profile->threads.count - 1 - top.count;
    if (left_out && !report->selection->threads)
        zp_page_paragraph(page, ZP_INK_PLAIN, "", "and %zu less busy; --rows shows more", left_out);
    free(jobs);
    free(top.ids);
}

static const char *what_is_unknown(const zp_schedule *schedule) {
    if (!schedule->is_recorded)
        return ecoprof_find_fact(schedule->profile, ZP_FACT_WINDOW_START)
                   ? "Time without a core and time blocked are known only for the whole run."
                   : "This profile lacks time without a core and time blocked; run the program "
                     "again with this version of zprof.";
    if (!schedule->total.ns[ZP_THREAD_UNKNOWN]) return NULL;
    return schedule->profile->run.complete ||
                   schedule->profile->run.ending == ECOPROF_ENDING_RUNNING
               ? "Unknown time was spent blocked or without a core: the kernel did not say which, "
                 "or the thread was one of many brief ones."
               : "Unknown time was spent blocked or without a core: the process died before the "
                 "kernel was asked again.";
}

static void print_concurrency(const zp_schedule *schedule, zp_page *page) {
    static const zp_column columns[] = {
        {"threads", ZP_COLUMN_FIGURE}, {"time", ZP_COLUMN_FIGURE}, {"", ZP_COLUMN_FIGURE}, {0}};
    zp_concurrency at_once = zp_concurrency_of(schedule);
    if (!at_once.ns) return;
    zp_page_heading(page, "Running at once", ", in the whole process, as means over about %s",
                    zp_duration(at_once.stretch_ns).text);
    zp_grid *grid = zp_page_grid(page, columns, 1);
    for (size_t count = 0; count < at_once.count; count++) {
        if (!at_once.ns[count]) continue;
        zp_grid_text(grid, count ? zp_count((int64_t)count).text : "<0.5");
        zp_grid_amount(grid, ZP_METRIC_WAIT, at_once.ns, count);
        zp_grid_share(grid, at_once.ns, count, (int64_t)schedule->profile->run.wall_ns);
    }
    free(at_once.ns);
}

static void print(const zp_report *report, zp_page *page) {
    zp_schedule schedule = zp_schedule_of(report->selection);
    print_heading(&schedule, page);
    print_threads(report, &schedule, page);
    const char *unknown = what_is_unknown(&schedule);
    if (unknown) zp_page_paragraph(page, ZP_INK_PLAIN, "", "%s", unknown);
    print_concurrency(&schedule, page);
    free(schedule.lives);
}

static void set_or_null(json_object *object, const char *key, double number) {
    json_object_object_add(object, key, number > 0 ? json_object_new_double(number) : NULL);
}

static void describe_concurrency(const zp_schedule *schedule, json_object *object) {
    zp_concurrency at_once = zp_concurrency_of(schedule);
    json_object_object_add(object, "at_once", NULL);
    json_object *rows = at_once.ns ? zp_json_set_array(object, "at_once") : NULL;
    for (size_t count = 0; count < at_once.count; count++) {
        json_object *row = zp_json_add_row(rows);
        zp_json_set_number(row, "threads", (int64_t)count);
        zp_json_set_amount(row, "time_us", ZP_METRIC_WAIT, at_once.ns, count);
    }
    free(at_once.ns);
}

static void describe(const zp_report *report, json_object *root) {
    zp_schedule schedule = zp_schedule_of(report->selection);
    json_object *object = zp_json_set_object(root, "schedule");
    json_object_object_add(object, "cores",
                           schedule.cores ? json_object_new_int64(schedule.cores) : NULL);
    set_or_null(object, "quota_cores", (double)schedule.quota_millicores / 1000);
    set_or_null(object, "mean_at_once", schedule.is_one_run ? mean_running(&schedule) : 0);
    describe_concurrency(&schedule, object);
    json_object *rows = zp_json_set_array(object, "threads");
    zp_ranking top = busiest_first(report, &schedule);
    for (size_t i = 0; i < top.count; i++) {
        const zp_life *life = &schedule.lives[top.ids[i]];
        const ecoprof_thread *thread = &report->profile->threads.items[top.ids[i]];
        json_object *row = zp_json_add_row(rows);
        zp_json_set_text(row, "name", ecoprof_text(report->profile, thread->name));
        zp_json_set_number(row, "tid", thread->tid);
        zp_json_set_number(row, "count", thread->thread_count);
        zp_json_set_amount(
            row, "start_us", ZP_METRIC_WAIT,
            schedule.has_starts && thread->thread_count == 1 ? &life->start_ns : NULL, 0);
        for (zp_thread_state state = 0; state < ZP_THREAD_STATES; state++)
            zp_json_set_amount(row, state_keys[state], ZP_METRIC_WAIT,
                               known_ns(&schedule, life, state), 0);
    }
    free(top.ids);
    free(schedule.lives);
}

const zp_section zp_section_schedule = {ZP_IN_VIEW(THREADS), print, ZP_IN_VIEW(THREADS), describe};
