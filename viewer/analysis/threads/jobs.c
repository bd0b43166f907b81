#include "analysis/threads/jobs.h"

#include <stdlib.h>

#include "containers/array.h"
#include "containers/map.h"

/* 0 for zprof's own time. */
static ecoprof_id function_of(const zp_selection *mine, ecoprof_id stack) {
    if (mine->marks[stack] & ZP_STACK_OVERHEAD) return 0;
    return zp_stack_frame(mine->profile, mine->shown[stack])->function;
}

ecoprof_id *zp_hottest_functions(const zp_selection *mine) {
    size_t thread_count = mine->profile->threads.count;
    ecoprof_id *hottest = zp_allocate(thread_count, sizeof *hottest);
    int64_t *most_ns = zp_allocate(thread_count, sizeof *most_ns);
    zp_metric_rows rows = zp_metric_rows_in(mine->profile, ZP_METRIC_CPU);
    int64_t *sums_ns = zp_allocate(rows.row_count + 1, sizeof *sums_ns);
    zp_map places = {0}; /* a thread and a function -> an index of sums_ns */
    for (size_t row = 0; rows.threads && row < rows.row_count; row++) {
        ecoprof_id thread = rows.threads[row], function = function_of(mine, rows.stacks[row]);
        if (!function) continue;
        uint32_t *place = zp_map_at(&places, zp_key_pair(thread, function));
        if (!*place) *place = row + 1;
        sums_ns[*place] += rows.amounts[row];
        if (sums_ns[*place] <= most_ns[thread]) continue;
        hottest[thread] = function;
        most_ns[thread] = sums_ns[*place];
    }
    zp_map_free(&places);
    free(sums_ns);
    free(most_ns);
    return hottest;
}

int64_t *zp_times_in_function(const zp_selection *mine, ecoprof_id function) {
    int64_t *times_ns = zp_allocate(mine->profile->threads.count, sizeof *times_ns);
    zp_metric_rows rows = zp_metric_rows_in(mine->profile, ZP_METRIC_CPU);
    for (size_t row = 0; function && rows.threads && row < rows.row_count; row++)
        if (function_of(mine, rows.stacks[row]) == function)
            times_ns[rows.threads[row]] += rows.amounts[row];
    return times_ns;
}
