/* Growth is a rise that goes on until the end of the run, with a fair part of it in each quarter.
 * A spike is a peak at twice the usual heap or more, which the heap was near for a short time. One
 * of several that are about as high is no spike, but a repeated rise. */
#include "analysis/history/episodes.h"

#include <stdlib.h>

#include "analysis/calls/lines.h"
#include "analysis/history/history.h"
#include "containers/array.h"

#define LEAST_RUN_NS 200000000
#define LEAST_RISE_BYTES 1000000
#define GROWTH_PARTS 4
#define LEAST_PART_OF_RISE 0.08
#define LEAST_GROWTH_NS 300000000
#define EARLIEST_END_OF_GROWTH 0.85
#define MOST_TIME_NEAR_SPIKE 0.4
#define LEAST_REPEATS 3

typedef struct {
    zp_history history;
    const ecoprof_table *heap;
    int64_t *levels; /* the heap before each slice, and after the last */
} heap_curve;

static void trace_levels(heap_curve *curve, const int64_t *live_bytes) {
    size_t count = curve->history.count;
    curve->levels = zp_allocate(count + 1, sizeof *curve->levels);
    zp_gains gains = zp_gains_of(&curve->history, curve->heap, "live_bytes");
    for (size_t i = 0; i < gains.count; i++) curve->levels[gains.slices[i] + 1] += gains.amounts[i];
    for (size_t i = 1; i < count; i++) curve->levels[i] += curve->levels[i - 1];
    curve->levels[count] = 0;
    for (size_t row = 0; row < curve->heap->row_count; row++)
        curve->levels[count] += live_bytes[row];
}

static int64_t level_at(const heap_curve *curve, int64_t time_ns) {
    return curve->levels[zp_slices_before(&curve->history, time_ns)];
}

/* The share of the run in which the heap was above that. */
static double time_above(const heap_curve *curve, int64_t bytes) {
    const zp_history *history = &curve->history;
    int64_t above_ns = 0;
    for (size_t i = 0; i < history->count; i++) {
        int64_t next_ns = i + 1 < history->count ? history->starts_ns[i + 1] : history->wall_ns;
        if (history->peak_bytes[i] > bytes || curve->levels[i + 1] > bytes)
            above_ns += history->ends_ns[i] - history->starts_ns[i];
        if (curve->levels[i + 1] > bytes) above_ns += next_ns - history->ends_ns[i];
    }
    return (double)above_ns / (double)history->wall_ns;
}

static bool rises_steadily(const heap_curve *curve, zp_range range, int64_t rise_bytes) {
    int64_t part_ns = (range.to_ns - range.from_ns) / GROWTH_PARTS;
    for (int64_t i = 0, at_ns = range.from_ns; i < GROWTH_PARTS; i++, at_ns += part_ns) {
        int64_t end_ns = i + 1 < GROWTH_PARTS ? at_ns + part_ns : range.to_ns;
        if ((double)(level_at(curve, end_ns) - level_at(curve, at_ns)) <
            LEAST_PART_OF_RISE * (double)rise_bytes)
            return false;
    }
    return true;
}

/* Takes the earliest start from which the rise is steady, which leaves out a warm-up. */
static zp_episode find_growth(const heap_curve *curve) {
    const zp_history *history = &curve->history;
    size_t top = 1;
    for (size_t i = 1; i <= history->count; i++)
        if (curve->levels[i] > curve->levels[top]) top = i;
    int64_t to_ns = history->ends_ns[top - 1];
    bool stays = curve->levels[history->count] > curve->levels[top] / 10 * 9;
    if (!stays && (double)to_ns < EARLIEST_END_OF_GROWTH * (double)history->wall_ns)
        return (zp_episode){0};
    for (size_t first = 0; first < top; first++) {
        zp_range range = {history->starts_ns[first], to_ns};
        int64_t rise_bytes = curve->levels[top] - curve->levels[first];
        int64_t length_ns = to_ns - range.from_ns;
        if (rise_bytes < LEAST_RISE_BYTES || rise_bytes < curve->levels[top] / 20 ||
            length_ns < LEAST_GROWTH_NS || length_ns < history->wall_ns - to_ns)
            continue;
        int64_t first_step_bytes = curve->levels[first + 1] - curve->levels[first];
        if (first_step_bytes > 0 && first_step_bytes < rise_bytes / GROWTH_PARTS &&
            rises_steadily(curve, range, rise_bytes))
            return (zp_episode){ZP_EPISODE_GROWTH, range, curve->levels[first],
                                .top_bytes = curve->levels[top]};
    }
    return (zp_episode){0};
}

/* The level that the heap was above for half of the run. */
static int64_t usual_bytes(const heap_curve *curve, int64_t most_bytes) {
    int64_t least_bytes = 0;
    while (least_bytes < most_bytes) {
        int64_t middle_bytes = least_bytes + (most_bytes - least_bytes) / 2;
        if (time_above(curve, middle_bytes) > 0.5)
            least_bytes = middle_bytes + 1;
        else
            most_bytes = middle_bytes;
    }
    return least_bytes;
}

/* How often the heap passed `high_bytes`, having been down to `low_bytes` since the last time. */
static unsigned count_rises(const heap_curve *curve, int64_t low_bytes, int64_t high_bytes) {
    unsigned count = 0;
    bool is_down = true;
    for (size_t i = 0; i < curve->history.count; i++) {
        if (is_down && curve->history.peak_bytes[i] > high_bytes) {
            count++;
            is_down = false;
        }
        is_down |= curve->levels[i + 1] <= low_bytes;
    }
    return count;
}

static zp_episode find_spike(const heap_curve *curve) {
    const zp_history *history = &curve->history;
    size_t first = 0;
    for (size_t i = 0; i < history->count; i++)
        if (history->peak_bytes[i] > history->peak_bytes[first]) first = i;
    int64_t top_bytes = history->peak_bytes[first];
    if (top_bytes < LEAST_RISE_BYTES) return (zp_episode){0};
    int64_t usual = usual_bytes(curve, top_bytes), rise_bytes = top_bytes - usual;
    if (rise_bytes < LEAST_RISE_BYTES || rise_bytes < usual ||
        time_above(curve, usual + rise_bytes / 2) > MOST_TIME_NEAR_SPIKE)
        return (zp_episode){0};
    size_t last = first;
    while (first && curve->levels[first] > usual + rise_bytes / 20) first--;
    while (last + 1 < history->count && curve->levels[last + 1] > usual + rise_bytes / 20) last++;
    zp_range range = {history->starts_ns[first],
                      last + 1 < history->count ? history->ends_ns[last] : history->wall_ns};
    if (range.from_ns == range.to_ns) return (zp_episode){0};
    unsigned count = count_rises(curve, usual + rise_bytes / 4, usual + rise_bytes / 2);
    return (zp_episode){count < LEAST_REPEATS ? ZP_EPISODE_SPIKE : ZP_EPISODE_REPEATED, range,
                        curve->levels[first], .top_bytes = top_bytes, .count = count};
}

static void find_line(const heap_curve *curve, const zp_selection *selection, const int64_t *stacks,
                      zp_episode *episode) {
    zp_range range = episode->range;
    int64_t *before = zp_amounts_at(&curve->history, curve->heap, "live_bytes", range.from_ns);
    int64_t *after =
        zp_bytes_at_peak(&curve->history, range.from_ns, range.to_ns, &episode->top_bytes);
    zp_groups lines = zp_group_by_place(selection);
    int64_t *gains = zp_allocate(lines.count, sizeof *gains);
    for (size_t row = 0; row < curve->heap->row_count; row++)
        gains[lines.of_stack[stacks[row]]] += after[row] - before[row];
    ecoprof_id most = 0;
    for (ecoprof_id line = 1; line < lines.count; line++) {
        if (gains[line] <= episode->frame_bytes) continue;
        most = line;
        episode->frame_bytes = gains[line];
    }
    /* Several functions may share the line. The one that added most stands for it. */
    zp_groups functions = zp_group_by_line(selection);
    int64_t *shares = zp_allocate(functions.count, sizeof *shares);
    for (size_t row = 0; most && row < curve->heap->row_count; row++)
        if (lines.of_stack[stacks[row]] == most)
            shares[functions.of_stack[stacks[row]]] += after[row] - before[row];
    for (ecoprof_id frame = 1; frame < functions.count; frame++)
        if (shares[frame] > shares[episode->frame]) episode->frame = frame;
    free(shares);
    free(functions.of_stack);
    free(gains);
    free(lines.of_stack);
    free(after);
    free(before);
}

zp_episode zp_episode_of(const zp_selection *selection) {
    zp_metric_rows live = zp_metric_rows_in(selection->profile, ZP_METRIC_LIVE_BYTES);
    heap_curve curve = {zp_history_of(selection->profile), .heap = live.table};
    if (!live.amounts || curve.history.count < 2 || curve.history.wall_ns < LEAST_RUN_NS ||
        zp_filters_narrow(&selection->filters))
        return (zp_episode){0};
    trace_levels(&curve, live.amounts);
    zp_episode episode = find_growth(&curve);
    if (!episode.kind) episode = find_spike(&curve);
    if (episode.kind) find_line(&curve, selection, live.stacks, &episode);
    free(curve.levels);
    return episode.frame ? episode : (zp_episode){0};
}
