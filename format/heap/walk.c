/* The calls of ecoprof.h that walk a snapshot. */
#include "heap/analysis.h"

#include <stdlib.h>
#include <string.h>

static void find_shortest_paths(ecoprof_heap *heap) {
    const zp_graph *graph = heap->graph;
    ecoprof_node_id root = ecoprof_heap_root(heap);
    ecoprof_node_id *parents = zp_allocate(graph->nodes.count, sizeof *parents);
    ecoprof_node_id *queue = zp_allocate(graph->nodes.count, sizeof *queue);
    uint64_t *seen = zp_allocate(graph->nodes.count / 64 + 1, sizeof *seen);
    heap->parent_labels = zp_allocate(graph->nodes.count, sizeof(uint32_t));
    memset(parents, 0xff, graph->nodes.count * sizeof *parents);
    seen[root / 64] = UINT64_C(1) << root % 64;
    size_t count = 1;
    queue[0] = root;
    for (size_t next = 0; next < count; next++) {
        zp_prefetch_queued(graph, queue + next, count - next);
        ZP_FOR_EDGES(edge, graph, queue[next]) {
            uint64_t bit = UINT64_C(1) << edge->to % 64;
            if (seen[edge->to / 64] & bit || zp_edge_is_weak(graph, queue[next], edge->to))
                continue;
            seen[edge->to / 64] |= bit;
            parents[edge->to] = queue[next];
            heap->parent_labels[edge->to] = edge->label;
            queue[count++] = edge->to;
        }
    }
    free(seen);
    heap->parents = parents;
    heap->by_distance = queue;
    heap->reached_count = count;
}

ecoprof_heap *ecoprof_heap_open(const ecoprof *profile, size_t index, ecoprof_error *error) {
    bool is_peak = index == ECOPROF_PEAK_SNAPSHOT && profile->peak_snapshot.graph;
    if (index >= profile->snapshots.count && !is_peak) {
        if (profile->snapshots.count == 0)
            ecoprof_fail(error, "this profile has no heap snapshot; run the program with --heap");
        else
            ecoprof_fail(error, "there is no snapshot with the index %zu; the last has %zu", index,
                         profile->snapshots.count - 1);
        return NULL;
    }
    ecoprof_heap *heap = zp_allocate(1, sizeof *heap);
    heap->profile = profile;
    heap->snapshot = zp_snapshot_at(profile, index);
    heap->graph = heap->snapshot->graph;
    heap->block_count = zp_graph_block_count(heap->graph);
    zp_heap_find_dominators(heap);
    find_shortest_paths(heap);
    return heap;
}

void ecoprof_heap_close(ecoprof_heap *heap) {
    if (!heap) return;
    free(heap->dominators);
    free(heap->retained_bytes);
    free(heap->parents);
    free(heap->parent_labels);
    free(heap->by_distance);
    free(heap->retainers_ends);
    free(heap->retainer_edges);
    free(heap);
}

size_t ecoprof_heap_node_count(const ecoprof_heap *heap) {
    return heap->graph->nodes.count;
}

ecoprof_node_id ecoprof_heap_root(const ecoprof_heap *heap) {
    return heap->graph->nodes.count - 1;
}

ecoprof_node_id ecoprof_heap_find(const ecoprof_heap *heap, uint64_t address) {
    const zp_heap_node *nodes = heap->graph->nodes.items;
    size_t low = 0, high = heap->block_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (nodes[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low-- == 0) return ECOPROF_NO_NODE;
    uint64_t offset = address - nodes[low].address;
    return offset == 0 || offset < nodes[low].size_bytes ? low : ECOPROF_NO_NODE;
}

bool ecoprof_heap_node(const ecoprof_heap *heap, ecoprof_node_id id, ecoprof_node *node) {
    const zp_graph *graph = heap->graph;
    if (id >= graph->nodes.count) return false;
    const zp_heap_node *stored = &graph->nodes.items[id];
    const zp_heap_origin *origin = zp_origin_of(graph, id);
    *node = (ecoprof_node){
        .id = id,
        .kind = (ecoprof_node_kind)origin->kind,
        .state = (ecoprof_node_state)stored->state,
        .address = stored->address,
        .type = ecoprof_text(heap->profile, origin->type),
        .name = ecoprof_text(heap->profile, origin->name),
        .stack = origin->stack,
        .thread = origin->thread,
        .size_bytes = stored->size_bytes,
        .retained_bytes = heap->retained_bytes[id],
        .dominator = heap->dominators[id],
        .parent = heap->parents[id],
        .child_count = stored->edges_end - zp_edges_start(graph, id),
    };
    return true;
}

static ecoprof_edge edge_of(const ecoprof_heap *heap, ecoprof_node_id from, size_t index) {
    zp_heap_edge stored = heap->graph->edges.items[index];
    ecoprof_string field = heap->graph->labels.items[stored.label].field;
    return (ecoprof_edge){from, stored.to, ecoprof_text(heap->profile, field),
                          zp_edge_is_weak(heap->graph, from, stored.to)};
}

bool ecoprof_heap_child(const ecoprof_heap *heap, ecoprof_node_id id, size_t index,
                        ecoprof_edge *edge) {
    const zp_graph *graph = heap->graph;
    if (id >= graph->nodes.count) return false;
    size_t start = zp_edges_start(graph, id);
    if (index >= graph->nodes.items[id].edges_end - start) return false;
    *edge = edge_of(heap, id, start + index);
    return true;
}

static void index_retainers(ecoprof_heap *heap) {
    const zp_graph *graph = heap->graph;
    uint32_t *ends = zp_allocate(graph->nodes.count + 1, sizeof *ends);
    heap->retainer_edges = zp_allocate(graph->edges.count, sizeof(uint32_t));
    for (size_t i = 0; i < graph->edges.count; i++) ends[graph->edges.items[i].to + 1]++;
    for (size_t id = 1; id < graph->nodes.count; id++) ends[id] += ends[id - 1];
    for (size_t i = 0; i < graph->edges.count; i++)
        heap->retainer_edges[ends[graph->edges.items[i].to]++] = i;
    heap->retainers_ends = ends;
}

size_t ecoprof_heap_retainer_count(ecoprof_heap *heap, ecoprof_node_id id) {
    if (id >= heap->graph->nodes.count) return 0;
    if (!heap->retainers_ends) index_retainers(heap);
    return heap->retainers_ends[id] - (id ? heap->retainers_ends[id - 1] : 0);
}

static ecoprof_node_id source_of(const zp_graph *graph, uint32_t edge) {
    size_t low = 0, high = graph->nodes.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (graph->nodes.items[middle].edges_end <= edge)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool ecoprof_heap_retainer(ecoprof_heap *heap, ecoprof_node_id id, size_t index,
                           ecoprof_edge *edge) {
    size_t count = ecoprof_heap_retainer_count(heap, id);
    if (index >= count) return false;
    uint32_t found = heap->retainer_edges[heap->retainers_ends[id] - count + index];
    *edge = edge_of(heap, source_of(heap->graph, found), found);
    return true;
}
