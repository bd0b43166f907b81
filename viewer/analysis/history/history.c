#include "analysis/history/history.h"

#include <stdlib.h>
#include <string.h>

#include "containers/strings.h"
#include "history_tables.h"

#define MOST_NS (INT64_C(1) << 60)
#define MOST_SLICES 65536

zp_history zp_history_of(const ecoprof *profile) {
    const ecoprof_table *table = ecoprof_find_table(profile, ZP_HISTORY_TABLE);
    zp_history found = {profile,
                        .starts_ns = ecoprof_find_column(table, "start_ns", ECOPROF_NUMBER),
                        .ends_ns = ecoprof_find_column(table, "end_ns", ECOPROF_NUMBER),
                        .cpu_ns = ecoprof_find_column(table, "cpu_ns", ECOPROF_NUMBER),
                        .peak_bytes = ecoprof_find_column(table, "peak_bytes", ECOPROF_NUMBER),
                        .wall_ns = (int64_t)profile->run.wall_ns};
    if (!found.starts_ns || !found.ends_ns || !found.cpu_ns || !found.peak_bytes ||
        profile->run.wall_ns > MOST_NS || table->row_count > MOST_SLICES)
        return found;
    int64_t last_ns = 0, cpu_left_ns = MOST_NS;
    for (size_t i = 0; i < table->row_count; i++) {
        if (found.starts_ns[i] < last_ns || found.ends_ns[i] < found.starts_ns[i] ||
            found.ends_ns[i] > found.wall_ns || found.cpu_ns[i] < 0 ||
            found.cpu_ns[i] > cpu_left_ns)
            return found;
        last_ns = found.ends_ns[i];
        cpu_left_ns -= found.cpu_ns[i];
    }
    found.count = table->row_count;
    return found;
}

size_t zp_slices_before(const zp_history *history, int64_t time_ns) {
    if (time_ns >= history->wall_ns) return history->count;
    size_t count = 0;
    while (time_ns > 0 && count < history->count && history->ends_ns[count] <= time_ns) count++;
    return count;
}

int64_t zp_history_round(const zp_history *history, int64_t time_ns) {
    size_t slice = zp_slices_before(history, time_ns);
    if (slice == history->count || time_ns <= history->starts_ns[slice]) return time_ns;
    int64_t start_ns = history->starts_ns[slice], end_ns = history->ends_ns[slice];
    return time_ns - start_ns <= end_ns - time_ns ? start_ns : end_ns;
}

zp_gains zp_gains_of(const zp_history *history, const ecoprof_table *table, const char *column) {
    char *name = zp_format(ZP_HISTORY_PREFIX "%s", table->name);
    const ecoprof_table *past = ecoprof_find_table(history->profile, name);
    free(name);
    zp_gains gains = {.rows = ecoprof_find_column(past, "row", ECOPROF_NUMBER),
                      .slices = ecoprof_find_column(past, "slice", ECOPROF_NUMBER),
                      .amounts = ecoprof_find_column(past, column, ECOPROF_AMOUNT)};
    if (!gains.rows || !gains.slices || !gains.amounts) return gains;
    for (size_t i = 0; i < past->row_count; i++)
        if ((uint64_t)gains.rows[i] >= table->row_count ||
            (uint64_t)gains.slices[i] >= history->count)
            return gains;
    gains.count = past->row_count;
    return gains;
}

bool zp_table_has_history(const char *table) {
    static const char *const followed_tables[] = {
        "samples", "heap",  "heap_totals", "mappings", "copies", "calls",
        "waits",   "spans", "latencies",   "statuses", "holds"};
    for (size_t i = 0; i < ZP_COUNT_OF(followed_tables); i++)
        if (strcmp(table, followed_tables[i]) == 0) return true;
    return false;
}

bool zp_column_is_level(const char *column) {
    return zp_starts_with(column, "live_");
}

bool zp_column_is_elapsed(const char *column) {
    return strcmp(column, "wait_ns") == 0 || strcmp(column, "self_ns") == 0 ||
           strcmp(column, "caused_wait_ns") == 0;
}

/* The part of an elapsed time that had passed at `time_ns`, if it was counted in that stretch. */
static int64_t part_before(int64_t elapsed_ns, int64_t start_ns, int64_t end_ns, int64_t time_ns) {
    if (end_ns - elapsed_ns < start_ns) start_ns = elapsed_ns < end_ns ? end_ns - elapsed_ns : 0;
    if (time_ns <= start_ns) return 0;
    if (time_ns >= end_ns) return elapsed_ns;
    return (int64_t)((__int128)elapsed_ns * (time_ns - start_ns) / (end_ns - start_ns));
}

/* What a row has beyond its history is still going on at the end. */
static void add_elapsed(const zp_history *history, zp_gains gains, const int64_t *totals,
                        size_t row_count, int64_t time_ns, int64_t *amounts) {
    int64_t *counted = zp_allocate(row_count, sizeof *counted);
    for (size_t i = 0; i < gains.count; i++) {
        counted[gains.rows[i]] += gains.amounts[i];
        amounts[gains.rows[i]] += part_before(gains.amounts[i], history->starts_ns[gains.slices[i]],
                                              history->ends_ns[gains.slices[i]], time_ns);
    }
    for (size_t row = 0; row < row_count; row++)
        amounts[row] +=
            part_before(totals[row] - counted[row], history->wall_ns, history->wall_ns, time_ns);
    free(counted);
}

int64_t *zp_amounts_at(const zp_history *history, const ecoprof_table *table, const char *column,
                       int64_t time_ns) {
    const int64_t *totals = ecoprof_find_column(table, column, ECOPROF_AMOUNT);
    int64_t *amounts = zp_allocate(table->row_count, sizeof *amounts);
    size_t slice_count = zp_slices_before(history, time_ns);
    bool is_elapsed = zp_column_is_elapsed(column);
    if (!totals || time_ns <= 0) return amounts;
    if (is_elapsed ? time_ns >= history->wall_ns : slice_count == history->count)
        return memcpy(amounts, totals, table->row_count * sizeof *amounts);
    zp_gains gains = zp_gains_of(history, table, column);
    if (is_elapsed) add_elapsed(history, gains, totals, table->row_count, time_ns, amounts);
    for (size_t i = 0; !is_elapsed && i < gains.count; i++)
        if ((size_t)gains.slices[i] < slice_count) amounts[gains.rows[i]] += gains.amounts[i];
    return amounts;
}

static int64_t *at_peak_of_slice(const zp_history *history, const ecoprof_table *heap,
                                 size_t slice) {
    const int64_t *whole = ecoprof_find_fact(history->profile, "peak_bytes");
    if (whole && history->peak_bytes[slice] >= *whole)
        return zp_amounts_at(history, heap, "peak_bytes", INT64_MAX);
    int64_t *bytes = zp_amounts_at(history, heap, "live_bytes", history->starts_ns[slice]);
    zp_gains gains = zp_gains_of(history, heap, "peak_bytes");
    for (size_t i = 0; i < gains.count; i++)
        if ((size_t)gains.slices[i] == slice) bytes[gains.rows[i]] += gains.amounts[i];
    return bytes;
}

static void keep_larger(int64_t **best, int64_t *best_total, int64_t *bytes, size_t row_count) {
    int64_t total = 0;
    for (size_t row = 0; row < row_count; row++) total += bytes[row];
    bool is_larger = !*best || total > *best_total;
    free(is_larger ? *best : bytes);
    if (!is_larger) return;
    *best = bytes;
    *best_total = total;
}

int64_t *zp_bytes_at_peak(const zp_history *history, int64_t from_ns, int64_t to_ns,
                          int64_t *total_bytes) {
    const ecoprof_table *heap = ecoprof_find_table(history->profile, "heap");
    size_t highest = zp_slices_before(history, from_ns), end = zp_slices_before(history, to_ns);
    const int64_t *whole = ecoprof_find_fact(history->profile, "peak_bytes");
    /* The rows of the last slice's peak are known only if it is the run's. */
    if (end == history->count && !(whole && history->peak_bytes[end - 1] >= *whole)) end--;
    for (size_t slice = highest; slice < end; slice++)
        if (history->peak_bytes[slice] > history->peak_bytes[highest]) highest = slice;
    int64_t *best = NULL;
    if (highest < end && history->peak_bytes[highest] > 0) {
        keep_larger(&best, total_bytes, at_peak_of_slice(history, heap, highest), heap->row_count);
        if (whole && history->peak_bytes[highest] >= *whole) {
            *total_bytes = *whole;
            return best;
        }
    }
    keep_larger(&best, total_bytes, zp_amounts_at(history, heap, "live_bytes", from_ns),
                heap->row_count);
    keep_larger(&best, total_bytes, zp_amounts_at(history, heap, "live_bytes", to_ns),
                heap->row_count);
    return best;
}
