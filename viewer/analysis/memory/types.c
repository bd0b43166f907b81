/* Sums and ranks allocations by their type. */
#include "analysis/memory/types.h"

#include <stdlib.h>

#include "containers/map.h"

#define WHOLE_SHARE 1e15

const zp_metric zp_type_metrics[ZP_TYPE_AMOUNTS] = {ZP_METRIC_ALLOCS, ZP_METRIC_ALLOC_BYTES,
                                                    ZP_METRIC_PEAK_BYTES, ZP_METRIC_LIVE_BLOCKS,
                                                    ZP_METRIC_LIVE_BYTES};

static ecoprof_id function_above(const zp_selection *selection, ecoprof_id stack,
                                 int64_t wrapper_frames) {
    const ecoprof_stack *stacks = selection->profile->stacks.items;
    ecoprof_id charged = selection->shown[stack];
    for (; wrapper_frames > 0 && stacks[stack].parent; wrapper_frames--)
        stack = stacks[stack].parent;
    /* Of two callers on one stack, the outer has the lower id. */
    if (selection->shown[stack] < charged) charged = selection->shown[stack];
    return zp_stack_frame(selection->profile, charged)->function;
}

static void add_groups(zp_types *types, const zp_selection *selection, bool by_function) {
    const ecoprof *profile = selection->profile;
    zp_metric_rows rows = zp_metric_rows_in(profile, ZP_METRIC_ALLOCS);
    const int64_t *names = ecoprof_find_column(rows.table, "type", ECOPROF_STRING);
    const int64_t *wrappers = ecoprof_find_column(rows.table, "wrapper_frames", ECOPROF_NUMBER);
    const int64_t *amounts[ZP_TYPE_AMOUNTS];
    for (size_t i = 0; i < ZP_TYPE_AMOUNTS; i++)
        amounts[i] = zp_metric_rows_in(profile, zp_type_metrics[i]).amounts;

    zp_map numbers = {0};
    for (size_t row = 0; row < rows.row_count; row++) {
        if (!zp_selection_keeps(selection, &rows, row)) continue;
        zp_type_group key = {.type = names ? (ecoprof_string)names[row] : 0};
        if (by_function || !key.type)
            key.function = function_above(selection, (ecoprof_id)rows.stacks[row],
                                          wrappers ? wrappers[row] : 0);
        uint32_t *number = zp_map_at(&numbers, zp_key_pair(key.type, key.function));
        if (!*number) {
            ZP_PUSH(&types->groups, key);
            *number = types->groups.count;
        }
        for (size_t i = 0; i < ZP_TYPE_AMOUNTS; i++)
            if (amounts[i]) types->groups.items[*number - 1].amounts[i] += amounts[i][row];
        types->allocs += rows.amounts[row];
        if (key.type) types->typed_allocs += rows.amounts[row];
    }
    zp_map_free(&numbers);
}

static int64_t share(int64_t part, int64_t whole) {
    return part > 0 && part <= whole ? (int64_t)(WHOLE_SHARE * (double)part / (double)whole) : 0;
}

zp_types zp_types_find(const zp_selection *selection, bool by_function, size_t limit) {
    zp_types types = {0};
    add_groups(&types, selection, by_function);
    int64_t bytes = zp_total(selection, ZP_METRIC_ALLOC_BYTES);
    int64_t *scores = zp_allocate(types.groups.count, sizeof *scores);
    for (size_t i = 0; i < types.groups.count; i++) {
        const int64_t *amounts = types.groups.items[i].amounts;
        scores[i] =
            1 + share(amounts[ZP_TYPE_ALLOCS], types.allocs) + share(amounts[ZP_TYPE_BYTES], bytes);
    }
    types.top = zp_rank(scores, types.groups.count, limit);
    free(scores);
    return types;
}

void zp_types_free(zp_types *types) {
    free(types->groups.items);
    free(types->top.ids);
}
