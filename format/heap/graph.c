/* Keeping and checking the graphs of snapshots. */
#include "heap/graph.h"

#include <stdlib.h>
#include <string.h>

ecoprof_snapshot *zp_snapshot_add(ecoprof *profile) {
    zp_graph *graph = zp_allocate(1, sizeof *graph);
    ZP_RESERVE(&graph->edges, 1); /* ZP_FOR_EDGES must not start from NULL */
    ZP_PUSH(&profile->snapshots, (ecoprof_snapshot){.graph = graph});
    return &profile->snapshots.items[profile->snapshots.count - 1];
}

void zp_snapshot_set_peak_apart(ecoprof *profile) {
    ecoprof_snapshot *first = profile->snapshots.items;
    if (!profile->snapshots.count || first->uid) return;
    profile->peak_snapshot = *first;
    memmove(first, first + 1, --profile->snapshots.count * sizeof *first);
}

void zp_graph_free(zp_graph *graph) {
    free(graph->nodes.items);
    free(graph->edges.items);
    free(graph->origins.items);
    free(graph->labels.items);
    free(graph->fills.items);
    free(graph);
}

size_t zp_graph_block_count(const zp_graph *graph) {
    size_t count = graph->nodes.count;
    while (count > 0 && zp_origin_of(graph, count - 1)->kind != ECOPROF_NODE_BLOCK) count--;
    return count;
}

static bool descriptions_are_sound(const ecoprof *profile, const zp_graph *graph) {
    size_t string_count = profile->strings.count;
    for (size_t i = 0; i < graph->origins.count; i++) {
        const zp_heap_origin *origin = &graph->origins.items[i];
        if (origin->kind >= ECOPROF_NODE_KIND_COUNT || origin->name >= string_count ||
            origin->type >= string_count || origin->stack >= profile->stacks.count ||
            origin->thread >= profile->threads.count)
            return false;
    }
    for (size_t i = 0; i < graph->labels.count; i++) {
        const zp_heap_label *label = &graph->labels.items[i];
        if (label->field >= string_count || label->container >= string_count) return false;
    }
    for (size_t i = 0; i < graph->fills.count; i++) {
        const zp_heap_fill *fill = &graph->fills.items[i];
        if (fill->node >= graph->nodes.count ||
            fill->used_bytes > graph->nodes.items[fill->node].size_bytes)
            return false;
    }
    return true;
}

static bool nodes_are_sound(const zp_graph *graph) {
    uint64_t total_bytes = 0;
    bool is_past_blocks = false;
    for (size_t id = 0; id < graph->nodes.count; id++) {
        const zp_heap_node *node = &graph->nodes.items[id];
        if (node->origin >= graph->origins.count || node->state >= ECOPROF_STATE_COUNT ||
            node->edges_end < zp_edges_start(graph, id) || node->size_bytes >= ZP_ADDRESS_LIMIT ||
            (total_bytes += node->size_bytes) >= ZP_ADDRESS_LIMIT)
            return false;
        bool is_block = zp_origin_of(graph, id)->kind == ECOPROF_NODE_BLOCK;
        if (is_block && is_past_blocks) return false;
        is_past_blocks = !is_block;
    }
    return zp_edges_start(graph, graph->nodes.count) == graph->edges.count &&
           zp_origin_of(graph, graph->nodes.count - 1)->kind == ECOPROF_NODE_ROOT;
}

const char *zp_graph_fault(const ecoprof *profile, const zp_graph *graph) {
    if (graph->nodes.count == 0 || graph->nodes.count >= ECOPROF_NO_NODE)
        return "a snapshot has no root";
    if (!descriptions_are_sound(profile, graph)) return "a snapshot has an id that is out of range";
    if (!nodes_are_sound(graph)) return "a snapshot has an impossible node";
    for (size_t i = 0; i < graph->edges.count; i++) {
        zp_heap_edge edge = graph->edges.items[i];
        if (edge.to >= graph->nodes.count || edge.label >= graph->labels.count)
            return "a snapshot has an edge that leads nowhere";
    }
    return NULL;
}
