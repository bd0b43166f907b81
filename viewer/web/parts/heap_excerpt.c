#include "web/parts/heap_excerpt.h"

#include <stdlib.h>

#include "analysis/calls/tree.h"
#include "analysis/costs/ranking.h"
#include "containers/map.h"

#define MOST_OVERALL 50000
#define MOST_OF_A_KIND 20

static void find_leaks(zp_heap_excerpt *self) {
    const zp_heap_view *view = &self->view;
    zp_tree tree = zp_tree_build(view->selection, ZP_TREE_BY_LINE);
    const uint32_t *paths = tree.groups.of_stack;
    self->leaks = zp_heap_sum_leaks(view, &tree.groups);
    zp_map numbers = {0};
    for (size_t i = 0; i < self->leaks.count; i++) {
        const zp_leak_site *site = &self->leaks.items[i];
        *zp_map_at(&numbers, zp_key_pair(paths[site->stack], view->groups[site->origin])) = i + 1;
    }
    self->leak_of_block = zp_allocate(view->block_count, sizeof *self->leak_of_block);
    for (size_t id = 0; id < view->block_count; id++) {
        if (!zp_is_leak(&view->graph->nodes.items[id]) || !zp_is_of_interest(view, id)) continue;
        uint32_t path = paths[zp_origin_of(view->graph, id)->stack];
        self->leak_of_block[id] = zp_map_get(&numbers, zp_key_pair(path, zp_group_of(view, id)));
    }
    zp_map_free(&numbers);
    zp_tree_free(&tree);
}

/* A block is taken for an earlier one if it has the same address, size and stack. */
static void find_first_snapshots(zp_heap_excerpt *self, size_t index) {
    const zp_graph *graph = self->view.graph;
    size_t count = self->view.block_count;
    uint32_t *firsts = self->first_snapshots = zp_allocate(count, sizeof *firsts);
    for (size_t id = 0; id < count; id++) firsts[id] = index;
    /* The peak's comes last in the list, but not in time. */
    if (index == self->view.profile->snapshots.count) return;
    for (; index > 0; index--) {
        const zp_graph *earlier = self->view.profile->snapshots.items[index - 1].graph;
        size_t earlier_count = zp_graph_block_count(earlier);
        for (size_t id = 0, old = 0; id < count && old < earlier_count;) {
            const zp_heap_node *is = &graph->nodes.items[id], *was = &earlier->nodes.items[old];
            if (firsts[id] == index && is->address == was->address &&
                is->size_bytes == was->size_bytes &&
                zp_origin_of(graph, id)->stack == zp_origin_of(earlier, old)->stack)
                firsts[id]--;
            id += is->address <= was->address;
            old += is->address >= was->address;
        }
    }
}

static void include(zp_heap_excerpt *self, ecoprof_node_id node) {
    if (node == ECOPROF_NO_NODE || self->numbers[node]) return;
    ZP_PUSH(&self->sent, node);
    self->numbers[node] = self->sent.count;
}

typedef struct {
    ecoprof_node_id items[MOST_OF_A_KIND];
    size_t count;
} largest_blocks;

static void offer(largest_blocks *best, const uint64_t *retained, ecoprof_node_id node) {
    if (best->count < MOST_OF_A_KIND)
        best->count++;
    else if (retained[node] <= retained[best->items[best->count - 1]])
        return;
    size_t at = best->count - 1;
    for (; at > 0 && retained[best->items[at - 1]] < retained[node]; at--)
        best->items[at] = best->items[at - 1];
    best->items[at] = node;
}

/* Blocks of one kind have the same type, holder, age and leak. */
static void include_largest_of_each_kind(zp_heap_excerpt *self) {
    ZP_ARRAY(largest_blocks) kinds = {zp_allocate(1, sizeof(largest_blocks)), 0, 1};
    zp_map numbers = {0};
    for (ecoprof_node_id node = 0; node < self->view.block_count; node++) {
        if (!zp_view_keeps(&self->view, node)) continue;
        uint32_t kind[] = {zp_group_of(&self->view, node), self->holders.of_block[node],
                           self->first_snapshots[node], self->leak_of_block[node]};
        uint32_t *number = zp_map_at(&numbers, zp_hash_bytes(kind, sizeof kind));
        if (!*number) {
            ZP_PUSH(&kinds, (largest_blocks){0});
            *number = kinds.count;
        }
        offer(&kinds.items[*number - 1], self->heap->retained_bytes, node);
    }
    for (size_t i = 0; i < kinds.count; i++)
        for (size_t k = 0; k < kinds.items[i].count; k++) include(self, kinds.items[i].items[k]);
    free(kinds.items);
    zp_map_free(&numbers);
}

static void choose_nodes(zp_heap_excerpt *self) {
    const ecoprof_heap *heap = self->heap;
    include(self, ecoprof_heap_root(heap));
    zp_ranking top =
        zp_rank((const int64_t *)heap->retained_bytes, heap->graph->nodes.count, MOST_OVERALL);
    for (size_t i = 0; i < top.count; i++)
        if (zp_view_keeps(&self->view, top.ids[i])) include(self, top.ids[i]);
    free(top.ids);
    include_largest_of_each_kind(self);
    for (ecoprof_node_id node = self->view.block_count; node < heap->graph->nodes.count; node++)
        include(self, node);
    for (size_t i = 0; i < self->sent.count; i++) {
        include(self, heap->dominators[self->sent.items[i]]);
        include(self, heap->parents[self->sent.items[i]]);
    }
}

zp_heap_excerpt zp_heap_excerpt_of(const zp_selection *selection, size_t snapshot_index) {
    zp_heap_excerpt self = {.view = zp_heap_view_open(selection, snapshot_index)};
    self.heap = zp_heap_analysed(&self.view);
    self.holders = zp_holders_find(&self.view);
    self.numbers = zp_allocate(self.view.graph->nodes.count, sizeof *self.numbers);
    find_leaks(&self);
    find_first_snapshots(&self, snapshot_index);
    choose_nodes(&self);
    return self;
}

void zp_heap_excerpt_free(zp_heap_excerpt *self) {
    free(self->sent.items);
    free(self->numbers);
    free(self->first_snapshots);
    free(self->leak_of_block);
    free(self->leaks.items);
    zp_holders_free(&self->holders);
    zp_heap_view_close(&self->view);
}
