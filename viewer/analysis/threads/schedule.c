#include "analysis/threads/schedule.h"

#include <stdlib.h>

#include "analysis/combine/merge.h"
#include "analysis/combine/window.h"
#include "analysis/history/history.h"
#include "containers/array.h"

/* The kernel adds up other threads' time only at its tick, so a shorter stretch is too uncertain.
 */
#define SHORTEST_STRETCH_NS 40000000
#define MOST_AT_ONCE 4096

int64_t zp_life_ns(const zp_life *life) {
    int64_t sum_ns = 0;
    for (zp_thread_state state = 0; state < ZP_THREAD_STATES; state++)
        if (__builtin_add_overflow(sum_ns, life->ns[state], &sum_ns)) return INT64_MAX;
    return sum_ns;
}

static bool read_table(const zp_selection *selection, zp_life *lives) {
    static const char *const names[ZP_THREAD_STATES] = {"running_ns", "ready_ns", "blocked_ns",
                                                        "unknown_ns"};
    const ecoprof_table *table = ecoprof_find_table(selection->profile, "schedule");
    const int64_t *threads = ecoprof_find_column(table, "thread", ECOPROF_THREAD);
    const int64_t *starts_ns = ecoprof_find_column(table, "start_ns", ECOPROF_AMOUNT);
    if (!threads || !starts_ns) return false;
    for (zp_thread_state state = 0; state < ZP_THREAD_STATES; state++) {
        const int64_t *amounts = ecoprof_find_column(table, names[state], ECOPROF_AMOUNT);
        for (size_t row = 0; amounts && row < table->row_count; row++) {
            if (amounts[row] <= 0 || (selection->threads && !selection->threads[threads[row]]))
                continue;
            lives[threads[row]].ns[state] += amounts[row];
            lives[threads[row]].start_ns = starts_ns[row];
        }
    }
    return true;
}

static void read_samples(const zp_selection *selection, zp_life *lives) {
    zp_metric_rows rows = zp_metric_rows_in(selection->profile, ZP_METRIC_CPU);
    for (size_t row = 0; rows.threads && row < rows.row_count; row++)
        if (rows.amounts[row] > 0 && (!selection->threads || selection->threads[rows.threads[row]]))
            lives[rows.threads[row]].ns[ZP_THREAD_RUNNING] += rows.amounts[row];
}

static int64_t count_in_fact(const zp_schedule *schedule, const char *name) {
    const int64_t *value = ecoprof_find_fact(schedule->profile, name);
    return schedule->is_one_run && value && *value > 0 && *value < INT32_MAX ? *value : 0;
}

zp_schedule zp_schedule_of(const zp_selection *selection) {
    const ecoprof *profile = selection->profile;
    zp_schedule schedule = {profile, zp_allocate(profile->threads.count, sizeof(zp_life)),
                            .is_one_run = !ecoprof_find_fact(profile, ZP_FACT_PROCESSES)};
    schedule.is_recorded = read_table(selection, schedule.lives);
    if (!schedule.is_recorded) read_samples(selection, schedule.lives);
    for (size_t id = 1; id < profile->threads.count; id++)
        for (zp_thread_state state = 0; state < ZP_THREAD_STATES; state++)
            schedule.total.ns[state] += schedule.lives[id].ns[state];
    schedule.has_starts = schedule.is_recorded && schedule.is_one_run &&
                          !ecoprof_find_fact(profile, ZP_FACT_WINDOW_START);
    schedule.cores = count_in_fact(&schedule, "cores");
    schedule.quota_millicores = count_in_fact(&schedule, "quota_millicores");
    return schedule;
}

static size_t most_at_once(const zp_schedule *schedule) {
    size_t most = 0;
    for (size_t id = 1; id < schedule->profile->threads.count; id++)
        most += schedule->profile->threads.items[id].thread_count;
    if (schedule->cores && (size_t)schedule->cores < most) most = (size_t)schedule->cores;
    return most < MOST_AT_ONCE ? most : MOST_AT_ONCE;
}

/* The slice after the last of the stretch that begins with `first`. What is left at the end of the
 * run, or before a long idle time, is not enough for a stretch of its own. */
static size_t end_of_stretch(const zp_history *history, size_t first) {
    size_t end = first + 1;
    while (end < history->count &&
           history->starts_ns[end] - history->ends_ns[end - 1] < SHORTEST_STRETCH_NS &&
           (history->ends_ns[end - 1] - history->starts_ns[first] < SHORTEST_STRETCH_NS ||
            history->wall_ns - history->starts_ns[end] < SHORTEST_STRETCH_NS / 2))
        end++;
    return end;
}

zp_concurrency zp_concurrency_of(const zp_schedule *schedule) {
    zp_history history = zp_history_of(schedule->profile);
    /* Without ticks, a slice ends only when some thread wakes. */
    if (!history.count || schedule->profile->run.clock == ECOPROF_CLOCK_NONE)
        return (zp_concurrency){0};
    size_t most = most_at_once(schedule);
    zp_concurrency found = {zp_allocate(most + 1, sizeof(int64_t)), .count = 1};
    int64_t covered_ns = 0, stretch_count = 0;
    for (size_t first = 0, end; first < history.count; first = end) {
        end = end_of_stretch(&history, first);
        int64_t length_ns = history.ends_ns[end - 1] - history.starts_ns[first], cpu_ns = 0;
        for (size_t slice = first; slice < end; slice++) cpu_ns += history.cpu_ns[slice];
        if (!length_ns) continue;
        size_t running = (size_t)((cpu_ns + length_ns / 2) / length_ns);
        if (running > most) running = most;
        if (running >= found.count) found.count = running + 1;
        found.ns[running] += length_ns;
        covered_ns += length_ns;
        stretch_count++;
    }
    found.ns[0] += history.wall_ns - covered_ns;
    found.stretch_ns = stretch_count ? covered_ns / stretch_count : history.wall_ns;
    return found;
}
