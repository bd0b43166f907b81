/* Stacks that show as the same path are grouped by a 64-bit hash of their visible frames. One pass
 * computes every hash, since a stack's parent comes before it. */
#include "analysis/calls/top_paths.h"

#include <stdlib.h>

#define FUNCTIONS_PER_PASS 12
#define LOOKAHEAD 64 /* stacks; their memory is fetched this long before it is needed */

/* The stack whose path this one repeats if it is hidden, or else extends. */
static ecoprof_id stem_of(const zp_selection *selection, ecoprof_id id) {
    ecoprof_id shown = selection->shown[id], parent = selection->profile->stacks.items[id].parent;
    return shown < parent ? shown : parent;
}

static uint64_t *hash_paths(const zp_selection *selection, zp_tree_detail detail) {
    const ecoprof *profile = selection->profile;
    const ecoprof_id *alike = zp_selection_alike(selection, detail);
    uint64_t *hashes = zp_allocate(profile->stacks.count, sizeof *hashes);
    for (ecoprof_id id = 1; id < profile->stacks.count; id++) {
        if (id + LOOKAHEAD < profile->stacks.count)
            __builtin_prefetch(&hashes[stem_of(selection, id + LOOKAHEAD)]);
        ecoprof_stack stack = profile->stacks.items[id];
        uint64_t stem = hashes[stem_of(selection, id)];
        uint64_t hash = (stem + alike[stack.frame] + 1) * 0x9e3779b97f4a7c15;
        hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
        hashes[id] = selection->shown[id] == id ? hash ^ hash >> 29 : stem;
    }
    return hashes;
}

static void flag_stacks(const ecoprof *profile, zp_metric metric, uint32_t *flags) {
    zp_metric_rows rows = zp_metric_rows_in(profile, metric);
    for (size_t row = 0; row < rows.row_count; row++) flags[rows.stacks[row]] = 1;
}

/* Stacks that have no row are in group 0. The table is open, and at most half full. */
zp_groups zp_group_by_path(const zp_selection *selection, zp_tree_detail detail,
                           const zp_metric *metrics) {
    const ecoprof *profile = selection->profile;
    zp_groups paths = {zp_allocate(profile->stacks.count, sizeof(uint32_t)), 1};
    for (; *metrics != ZP_METRIC_COUNT; metrics++) {
        flag_stacks(profile, *metrics, paths.of_stack);
        if (*metrics == ZP_METRIC_TIME) flag_stacks(profile, ZP_METRIC_CPU, paths.of_stack);
    }
    size_t flagged = 0, size = 2;
    for (size_t id = 0; id < profile->stacks.count; id++) flagged += paths.of_stack[id];
    while (size < 2 * flagged) size *= 2;
    ecoprof_id *firsts = zp_allocate(size, sizeof *firsts); /* a stack plus 1 */
    uint64_t *hashes = hash_paths(selection, detail);
    for (ecoprof_id id = 0; id < profile->stacks.count; id++) {
        if (id + LOOKAHEAD < profile->stacks.count && paths.of_stack[id + LOOKAHEAD])
            __builtin_prefetch(&firsts[hashes[id + LOOKAHEAD] & (size - 1)]);
        if (!paths.of_stack[id]) continue;
        size_t at = hashes[id] & (size - 1);
        while (firsts[at] && hashes[firsts[at] - 1] != hashes[id]) at = (at + 1) & (size - 1);
        paths.of_stack[id] = firsts[at] ? paths.of_stack[firsts[at] - 1] : paths.count++;
        if (!firsts[at]) firsts[at] = id + 1;
    }
    free(hashes);
    free(firsts);
    return paths;
}

static bool *flag_top(const zp_selection *whole, const zp_groups *paths, const zp_metric *metrics,
                      size_t limit) {
    bool *is_top = zp_allocate(paths->count, sizeof *is_top);
    for (; *metrics != ZP_METRIC_COUNT; metrics++) {
        int64_t *sums = zp_sum_by(whole, *metrics, paths);
        zp_ranking top = zp_rank(sums, paths->count, limit);
        for (size_t i = 0; i < top.count; i++) is_top[top.ids[i]] = true;
        free(top.ids);
        free(sums);
    }
    return is_top;
}

zp_selection zp_top_paths_among(const zp_selection *whole, zp_groups paths,
                                const zp_metric *metrics, size_t limit) {
    const ecoprof *profile = whole->profile;
    bool *is_top = flag_top(whole, &paths, metrics, limit);
    zp_selection narrowed = *whole;
    /* A stack without marks is not in focus, and one that shows as 0 gets no node. */
    narrowed.shown = zp_allocate(profile->stacks.count, sizeof *narrowed.shown);
    narrowed.marks = zp_allocate(profile->stacks.count, sizeof *narrowed.marks);
    for (ecoprof_id id = 0; id < profile->stacks.count; id++) {
        if (!paths.of_stack[id] || !is_top[paths.of_stack[id]]) continue;
        narrowed.marks[id] = whole->marks[id];
        for (ecoprof_id at = id; at && !narrowed.shown[at]; at = profile->stacks.items[at].parent)
            narrowed.shown[at] = whole->shown[at];
    }
    free(is_top);
    return narrowed;
}

zp_selection zp_top_paths_select(const zp_selection *whole, zp_tree_detail detail,
                                 const zp_metric *metrics, size_t limit) {
    zp_groups paths = zp_group_by_path(whole, detail, metrics);
    zp_selection narrowed = zp_top_paths_among(whole, paths, metrics, limit);
    free(paths.of_stack);
    return narrowed;
}

void zp_top_paths_free(zp_selection *narrowed) {
    free(narrowed->shown);
    free(narrowed->marks);
}

/* A stack's group is the set of the functions that are on it, one bit for each. */
static void add_totals(const zp_selection *selection, zp_metric metric, zp_ranking functions,
                       int64_t *totals) {
    const ecoprof *profile = selection->profile;
    uint16_t *bits = zp_allocate(profile->frames.count, sizeof *bits);
    for (ecoprof_id frame = 0; frame < profile->frames.count; frame++)
        for (size_t i = 0; i < functions.count; i++)
            bits[frame] |= (profile->frames.items[frame].function == functions.ids[i]) << i;
    zp_groups sets = {zp_allocate(profile->stacks.count, sizeof(uint32_t)), 1u << functions.count};
    for (ecoprof_id id = 1; id < profile->stacks.count; id++) {
        ecoprof_stack stack = profile->stacks.items[id];
        sets.of_stack[id] = sets.of_stack[stem_of(selection, id)] |
                            (selection->shown[id] == id ? bits[stack.frame] : 0);
    }
    int64_t *sums = zp_sum_by(selection, metric, &sets);
    for (size_t set = 0; set < sets.count; set++)
        for (size_t i = 0; i < functions.count; i++)
            if (set >> i & 1) totals[functions.ids[i]] += sums[set];
    free(sums);
    free(sets.of_stack);
    free(bits);
}

int64_t *zp_totals_of_few(const zp_selection *selection, zp_metric metric, zp_ranking functions) {
    if (functions.count > (size_t)4 * FUNCTIONS_PER_PASS) {
        zp_tree tree = zp_tree_build(selection, ZP_TREE_BY_FUNCTION);
        int64_t *costs = zp_sum_by(selection, metric, &tree.groups);
        zp_tree_accumulate(&tree, costs);
        int64_t *all = zp_tree_function_totals(&tree, costs);
        free(costs);
        zp_tree_free(&tree);
        return all;
    }
    int64_t *totals = zp_allocate(selection->profile->functions.count, sizeof *totals);
    for (size_t first = 0; first < functions.count; first += FUNCTIONS_PER_PASS) {
        size_t left = functions.count - first;
        zp_ranking some = {functions.ids + first,
                           left < FUNCTIONS_PER_PASS ? left : FUNCTIONS_PER_PASS};
        add_totals(selection, metric, some, totals);
    }
    return totals;
}
