#include "analysis/history/range.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/combine/merge.h"
#include "analysis/combine/merge_tables.h"
#include "analysis/combine/window.h"
#include "analysis/history/history.h"
#include "analysis/history/timeline_range.h"
#include "containers/strings.h"
#include "heap/graph.h"

#define NS_PER_MS 1000000
/* How exactly a slice's peak is known. */
#define PEAK_SLACK_DIVISOR 100
#define PEAK_SLACK_BYTES 65536

/* These say nothing about any moment. */
static const char *const timeless_names[] = {"light", "missing_sources", "copy_proofs",
                                             "compile_commands", "source_versions"};
static const char *const counted_facts[] = {"tasks", "jobs", "messages", "queries", "requests"};

static bool is_among(const char *name, const char *const *names, size_t count) {
    while (count--)
        if (strcmp(name, names[count]) == 0) return true;
    return false;
}
#define IS_AMONG(name, names) is_among(name, names, ZP_COUNT_OF(names))

zp_moment zp_moment_text(int64_t time_ns) {
    int64_t ms = time_ns / NS_PER_MS + (time_ns % NS_PER_MS >= NS_PER_MS / 2);
    zp_moment moment;
    int length =
        snprintf(moment.text, sizeof moment.text, "%" PRId64 ".%03d", ms / 1000, (int)(ms % 1000));
    while (moment.text[length - 1] == '0') length--;
    length -= moment.text[length - 1] == '.';
    memcpy(moment.text + length, "s", sizeof "s");
    return moment;
}

static int64_t within_run(int64_t time_ns, int64_t wall_ns) {
    if (time_ns < 0) time_ns += wall_ns;
    return time_ns < 0 ? 0 : time_ns > wall_ns ? wall_ns : time_ns;
}

static bool settle_bounds(const zp_history *history, zp_range *range, ecoprof_error *error) {
    int64_t wall_ns = history->wall_ns;
    zp_range asked = {within_run(range->from_ns, wall_ns), within_run(range->to_ns, wall_ns)};
    if (asked.from_ns >= asked.to_ns) {
        bool is_outside = range->from_ns >= wall_ns || range->to_ns < -wall_ns;
        return ecoprof_fail(
            error, "the range %s; the run %s %s, so choose a --from before --to within that",
            is_outside                     ? "is outside the run"
            : asked.from_ns == asked.to_ns ? "is empty"
                                           : "ends before it starts",
            history->profile->run.ending == ECOPROF_ENDING_RUNNING ? "has lasted" : "lasted",
            zp_moment_text(wall_ns).text);
    }
    *range = (zp_range){zp_history_round(history, asked.from_ns),
                        zp_history_round(history, asked.to_ns)};
    if (range->from_ns < range->to_ns) return true;
    /* It is finer than the history, so it takes the slices that it touches. */
    *range = asked;
    for (size_t i = 0; i < history->count; i++) {
        if (history->starts_ns[i] >= asked.to_ns || history->ends_ns[i] <= asked.from_ns) continue;
        if (history->starts_ns[i] < range->from_ns) range->from_ns = history->starts_ns[i];
        if (history->ends_ns[i] > range->to_ns) range->to_ns = history->ends_ns[i];
    }
    return true;
}

/* A row may be below 0 where a block was resized, or freed as its slice closed. The others make up
 * for it, which keeps the total. */
static void settle_deficits(int64_t *values, size_t count) {
    int64_t deficit = 0;
    for (size_t row = 0; row < count; row++)
        if (values[row] < 0) deficit -= values[row];
    for (size_t row = 0; row < count; row++) {
        int64_t taken = values[row] < 0 || values[row] < deficit ? values[row] : deficit;
        values[row] -= taken;
        if (taken > 0) deficit -= taken;
    }
}

static int64_t *narrow_column(const zp_history *history, const ecoprof_table *table,
                              const char *column, zp_range range, int64_t *peak_bytes) {
    if (strcmp(table->name, "heap") == 0 && strcmp(column, "peak_bytes") == 0)
        return zp_bytes_at_peak(history, range.from_ns, range.to_ns, peak_bytes);
    int64_t *amounts = zp_amounts_at(history, table, column, range.to_ns);
    if (zp_column_is_level(column) || !range.from_ns) return amounts;
    int64_t *before = zp_amounts_at(history, table, column, range.from_ns);
    for (size_t row = 0; row < table->row_count; row++) amounts[row] -= before[row];
    free(before);
    return amounts;
}

static void narrow_table(const zp_history *history, ecoprof_table *table, zp_range range,
                         int64_t *peak_bytes) {
    int64_t *narrowed[ECOPROF_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].kind == ECOPROF_AMOUNT)
            narrowed[i] = narrow_column(history, table, table->columns[i].name, range, peak_bytes);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!narrowed[i]) continue;
        settle_deficits(narrowed[i], table->row_count);
        memcpy(table->columns[i].values, narrowed[i], table->row_count * sizeof(int64_t));
        free(narrowed[i]);
    }
    zp_drop_empty_rows(table);
}

static int64_t total_of(const ecoprof *profile, const char *table_name, const char *column) {
    const ecoprof_table *table = ecoprof_find_table(profile, table_name);
    const int64_t *values = ecoprof_find_column(table, column, ECOPROF_AMOUNT);
    int64_t total = 0;
    for (size_t row = 0; values && row < table->row_count; row++) total += values[row];
    return total;
}

/* The last point before the range stands for its start. */
static void narrow_memory(ecoprof_table *table, zp_range range) {
    int64_t *times_ns = (int64_t *)ecoprof_find_column(table, "time_ns", ECOPROF_NUMBER);
    size_t first = 0, end = 0;
    while (times_ns && end < table->row_count && times_ns[end] <= range.to_ns)
        if (times_ns[end++] <= range.from_ns) first = end - 1;
    if (end && times_ns[first] < range.from_ns) times_ns[first] = range.from_ns;
    for (size_t i = 0; i < table->column_count; i++)
        memmove(table->columns[i].values, table->columns[i].values + first,
                (end - first) * sizeof(int64_t));
    table->row_count = end - first;
}

static bool was_taken_in(const ecoprof_snapshot *snapshot, zp_range range) {
    return snapshot->time_ns >= (uint64_t)range.from_ns &&
           (snapshot->time_ns < (uint64_t)range.to_ns || range.to_ns == INT64_MAX);
}

/* Returns whether the last one, which the leaks are of, is among them. */
static bool keep_snapshots(ecoprof *profile, zp_range range) {
    if (profile->peak_snapshot.graph && !was_taken_in(&profile->peak_snapshot, range)) {
        zp_graph_free(profile->peak_snapshot.graph);
        profile->peak_snapshot = (ecoprof_snapshot){0};
    }
    size_t kept = 0;
    bool is_kept = false;
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        ecoprof_snapshot snapshot = profile->snapshots.items[i];
        is_kept = was_taken_in(&snapshot, range);
        if (is_kept)
            profile->snapshots.items[kept++] = snapshot;
        else
            zp_graph_free(snapshot.graph);
    }
    if (kept < profile->snapshots.count)
        ecoprof_add_warning(profile, "heap snapshots from outside the range are left out%s",
                            is_kept ? "" : ", and with them the leaks");
    profile->snapshots.count = kept;
    return is_kept;
}

/* Threads that the C library started for itself have no span, and so no moment but the end. */
static void narrow_facts(ecoprof *profile, const int64_t *span_totals, bool has_end,
                         bool has_timeline, int64_t peak_bytes) {
    size_t kept = 0;
    for (size_t i = 0; i < profile->facts.count; i++) {
        ecoprof_fact fact = profile->facts.items[i];
        const char *name = ecoprof_text(profile, fact.name);
        bool is_peak = strcmp(name, "peak_bytes") == 0;
        if (is_peak) fact.value = peak_bytes;
        for (size_t k = 0; k < ZP_COUNT_OF(counted_facts); k++)
            if (strcmp(name, counted_facts[k]) == 0)
                fact.value =
                    total_of(profile, "spans", name) +
                    (has_end && fact.value > span_totals[k] ? fact.value - span_totals[k] : 0);
        if (is_peak || IS_AMONG(name, counted_facts) || IS_AMONG(name, timeless_names) ||
            (has_timeline && zp_is_of_timeline(name)))
            profile->facts.items[kept++] = fact;
    }
    profile->facts.count = kept;
}

static int64_t cpu_ns_of(const zp_history *history, zp_range range) {
    if (ecoprof_find_table(history->profile, "samples"))
        return total_of(history->profile, "samples", "cpu_ns");
    int64_t cpu_ns = 0;
    size_t end = zp_slices_before(history, range.to_ns);
    for (size_t i = zp_slices_before(history, range.from_ns); i < end; i++)
        cpu_ns += history->cpu_ns[i];
    return cpu_ns;
}

/* A process that was killed or still runs has not written down who held its last slice's peak. */
static void add_last_peak(ecoprof *profile, int64_t last_bytes, int64_t *peak_bytes) {
    if (last_bytes - *peak_bytes <= *peak_bytes / PEAK_SLACK_DIVISOR + PEAK_SLACK_BYTES) return;
    ecoprof_add_warning(profile,
                        "the range's peak of %.1f MB came and went in the run's last moments, so "
                        "its paths are unknown; those shown are of a heap of %.1f MB",
                        (double)last_bytes / 1e6, (double)*peak_bytes / 1e6);
    *peak_bytes = last_bytes;
}

static bool explain_lack(const ecoprof *profile, ecoprof_error *error) {
    const char *reason = "an older zprof recorded it; run the program again";
    if (ecoprof_find_fact(profile, ZP_FACT_PROCESSES))
        reason = "it is a sum of several runs; give one of those";
    else if (ecoprof_find_fact(profile, ZP_FACT_WINDOW_START))
        reason = "it is a window of a run; give the whole run";
    else if (ecoprof_find_table(profile, "history"))
        reason = "its history is damaged; run the program again";
    return ecoprof_fail(
        error, "this profile has no history, so it opens only whole, without --from and --to: %s",
        reason);
}

bool zp_range_narrow(ecoprof *profile, zp_range range, ecoprof_error *error) {
    zp_history history = zp_history_of(profile);
    if (!history.count) return explain_lack(profile, error);
    if (!settle_bounds(&history, &range, error)) return false;

    int64_t span_totals[ZP_COUNT_OF(counted_facts)], peak_bytes = 0;
    for (size_t i = 0; i < ZP_COUNT_OF(counted_facts); i++)
        span_totals[i] = total_of(profile, "spans", counted_facts[i]);
    for (size_t i = 0; i < profile->tables.count; i++)
        if (zp_table_has_history(profile->tables.items[i]->name))
            narrow_table(&history, profile->tables.items[i], range, &peak_bytes);
    size_t last = history.count - 1;
    if (zp_slices_before(&history, range.from_ns) <= last &&
        zp_slices_before(&history, range.to_ns) > last)
        add_last_peak(profile, history.peak_bytes[last], &peak_bytes);
    profile->run.cpu_ns = (uint64_t)cpu_ns_of(&history, range);

    /* What happens at the exit is timed a little after the end of the run. */
    bool has_end = range.to_ns == history.wall_ns;
    zp_range open = {range.from_ns, has_end ? INT64_MAX : range.to_ns};
    bool has_leaks = keep_snapshots(profile, open);
    bool has_timeline = zp_timeline_narrow(profile, open.from_ns, open.to_ns);
    for (size_t i = profile->tables.count; i-- > 0;) {
        ecoprof_table *table = profile->tables.items[i];
        if (strcmp(table->name, "memory") == 0)
            narrow_memory(table, open);
        else if (!zp_table_has_history(table->name) && !IS_AMONG(table->name, timeless_names) &&
                 !(has_timeline && zp_is_of_timeline(table->name)) &&
                 !(has_leaks && strcmp(table->name, "leaks") == 0))
            zp_drop_table(profile, i);
    }
    narrow_facts(profile, span_totals, has_end, has_timeline, peak_bytes);
    ecoprof_set_fact(profile, ZP_FACT_WINDOW_START, range.from_ns);
    ecoprof_set_fact(profile, ZP_FACT_RUN_LENGTH, history.wall_ns);
    profile->run.wall_ns = (uint64_t)(range.to_ns - range.from_ns);
    return true;
}

bool zp_range_of(const ecoprof *profile, zp_range *range, int64_t *run_ns) {
    const int64_t *from_ns = ecoprof_find_fact(profile, ZP_FACT_WINDOW_START);
    const int64_t *length_ns = ecoprof_find_fact(profile, ZP_FACT_RUN_LENGTH);
    if (!from_ns || !length_ns || *from_ns < 0 || *from_ns > *length_ns ||
        profile->run.wall_ns > (uint64_t)(*length_ns - *from_ns))
        return false;
    *range = (zp_range){*from_ns, *from_ns + (int64_t)profile->run.wall_ns};
    *run_ns = *length_ns;
    return true;
}
