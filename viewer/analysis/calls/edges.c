/* Builds the call graph from the call tree: an edge is the group of nodes that make the same call.
 */
#include "analysis/calls/edges.h"

#include <stdlib.h>

#include "containers/map.h"

/* For each frame, the first that is on the same line of the same function. For free(). */
static ecoprof_id *sites_of(const ecoprof *profile, const ecoprof_id *function_ids) {
    ecoprof_id *sites = zp_allocate(profile->frames.count, sizeof *sites);
    zp_map firsts = {0};
    for (ecoprof_id id = 1; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        ecoprof_id caller = function_ids ? function_ids[frame->function] : frame->function;
        uint32_t *first = zp_map_at(&firsts, zp_key_pair(caller, frame->line));
        sites[id] = *first = *first ? *first : id;
    }
    zp_map_free(&firsts);
    return sites;
}

zp_edges zp_edges_of(const zp_tree *tree, const ecoprof_id *function_ids) {
    zp_edges edges = {.of_node = zp_allocate(tree->nodes.count, sizeof(uint32_t))};
    ecoprof_id *sites = sites_of(tree->profile, function_ids);
    zp_map known = {0};
    ZP_PUSH(&edges.list, (zp_edge){0});
    for (size_t node = 1; node < tree->nodes.count; node++) {
        zp_edge edge = {sites[tree->nodes.items[tree->nodes.items[node].parent].frame],
                        zp_node_frame(tree, node)->function};
        if (function_ids) edge.callee = function_ids[edge.callee];
        uint32_t *id = zp_map_at(&known, zp_key_pair(edge.site, edge.callee));
        if (!*id) {
            *id = edges.list.count;
            ZP_PUSH(&edges.list, edge);
        }
        edges.of_node[node] = *id;
    }
    zp_map_free(&known);
    free(sites);
    return edges;
}

void zp_edges_free(zp_edges *edges) {
    free(edges->list.items);
    free(edges->of_node);
}

typedef struct {
    const uint32_t *group_of_node;
    uint32_t *open_counts; /* of each group, on the current path */
    bool *outermost;
} nesting;

static void enter(void *context, uint32_t node) {
    nesting *state = context;
    state->outermost[node] = state->open_counts[state->group_of_node[node]]++ == 0;
}

static void leave(void *context, uint32_t node) {
    nesting *state = context;
    state->open_counts[state->group_of_node[node]]--;
}

bool *zp_outermost_nodes(const zp_tree *tree, const uint32_t *group_of_node, size_t group_count) {
    nesting state = {group_of_node, zp_allocate(group_count, sizeof(uint32_t)),
                     zp_allocate(tree->nodes.count, sizeof(bool))};
    zp_tree_walk(tree, enter, leave, &state);
    free(state.open_counts);
    return state.outermost;
}

int64_t *zp_node_totals(const zp_selection *selection, const zp_tree *tree, zp_metric metric) {
    int64_t *costs = zp_sum_by(selection, metric, &tree->groups);
    if (costs && metric != ZP_METRIC_CALLS) zp_tree_accumulate(tree, costs);
    return costs;
}

int64_t *zp_sum_outermost(const zp_selection *selection, const zp_tree *tree, zp_metric metric,
                          const uint32_t *group_of_node, size_t group_count,
                          const bool *outermost) {
    int64_t *costs = zp_node_totals(selection, tree, metric);
    if (!costs) return NULL;
    int64_t *sums = zp_allocate(group_count, sizeof *sums);
    for (size_t node = 1; node < tree->nodes.count; node++)
        if (outermost[node] || metric == ZP_METRIC_CALLS) sums[group_of_node[node]] += costs[node];
    free(costs);
    return sums;
}
