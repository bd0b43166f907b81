/* The objects of a heap snapshot. A heap can have far more than a page can hold, so only those that
 * retain most are sent, overall and of each type, with all that leads to them. Every size and count
 * is still that of the whole heap. */
#include <stdlib.h>

#include "analysis/costs/ranking.h"
#include "analysis/heap/view.h"
#include "web/parts/parts.h"

#define MOST_OVERALL 50000
#define MOST_OF_A_TYPE 50
#define MOST_RETAINERS 20

typedef struct {
    zp_heap_view view;
    const ecoprof_heap *heap;
    zp_part *part;
    uint32_t *numbers; /* for each node, its place among those sent plus 1, or 0 */
    ZP_ARRAY(ecoprof_node_id) sent;
} excerpt;

static void include(excerpt *self, ecoprof_node_id node) {
    if (node == ECOPROF_NO_NODE || self->numbers[node]) return;
    ZP_PUSH(&self->sent, node);
    self->numbers[node] = self->sent.count;
}

static void include_largest_of_each_type(excerpt *self) {
    const uint64_t *retained = self->heap->retained_bytes;
    size_t group_count = self->view.graph->origins.count;
    ZP_ARRAY(ecoprof_node_id) *largest = zp_allocate(group_count, sizeof *largest);
    for (ecoprof_node_id node = 0; node < self->view.block_count; node++) {
        if (!zp_view_keeps(&self->view, node)) continue;
        __typeof__(largest) best = &largest[zp_group_of(&self->view, node)];
        if (best->count < MOST_OF_A_TYPE)
            ZP_PUSH(best, node);
        else if (retained[node] <= retained[best->items[best->count - 1]])
            continue;
        size_t at = best->count - 1;
        for (; at > 0 && retained[best->items[at - 1]] < retained[node]; at--)
            best->items[at] = best->items[at - 1];
        best->items[at] = node;
    }
    for (size_t group = 0; group < group_count; group++) {
        for (size_t i = 0; i < largest[group].count; i++) include(self, largest[group].items[i]);
        free(largest[group].items);
    }
    free(largest);
}

/* The root comes first. */
static void choose_nodes(excerpt *self) {
    const ecoprof_heap *heap = self->heap;
    include(self, ecoprof_heap_root(heap));
    zp_ranking top =
        zp_rank((const int64_t *)heap->retained_bytes, heap->graph->nodes.count, MOST_OVERALL);
    for (size_t i = 0; i < top.count; i++)
        if (zp_view_keeps(&self->view, top.ids[i])) include(self, top.ids[i]);
    free(top.ids);
    include_largest_of_each_type(self);
    for (ecoprof_node_id node = self->view.block_count; node < heap->graph->nodes.count; node++)
        include(self, node);
    for (size_t i = 0; i < self->sent.count; i++) {
        include(self, heap->dominators[self->sent.items[i]]);
        include(self, heap->parents[self->sent.items[i]]);
    }
}

static int64_t number_of(const excerpt *self, ecoprof_node_id node) {
    return node == ECOPROF_NO_NODE ? -1 : (int64_t)self->numbers[node] - 1;
}

static void add_nodes(excerpt *self) {
    static const char *const names[] = {"addresses",  "sizes",   "retained",    "states",
                                        "dominators", "parents", "parentFields"};
    const ecoprof_heap *heap = self->heap;
    zp_part_column *columns[ZP_COUNT_OF(names)];
    for (size_t k = 0; k < ZP_COUNT_OF(names); k++)
        columns[k] = zp_part_add_delta_column(self->part, names[k]);
    for (size_t i = 0; i < self->sent.count; i++) {
        ecoprof_node_id id = self->sent.items[i];
        const zp_heap_node *node = &heap->graph->nodes.items[id];
        int64_t values[] = {(int64_t)node->address,
                            (int64_t)node->size_bytes,
                            (int64_t)heap->retained_bytes[id],
                            node->state,
                            number_of(self, heap->dominators[id]),
                            number_of(self, heap->parents[id]),
                            heap->parent_labels[id]};
        for (size_t k = 0; k < ZP_COUNT_OF(names); k++) zp_column_push(columns[k], values[k]);
    }
    json_object *fields = zp_json_set_array(self->part->json, "fields");
    for (size_t i = 0; i < heap->graph->labels.count; i++)
        zp_part_push_text(fields, ecoprof_text(heap->profile, heap->graph->labels.items[i].field));
}

static void add_types(excerpt *self) {
    json_object *types = zp_json_set_array(self->part->json, "types");
    zp_part_column *of_node = zp_part_add_column(self->part, "typeIds");
    zp_map numbers = {0};
    for (size_t i = 0; i < self->sent.count; i++) {
        uint32_t group = zp_group_of(&self->view, self->sent.items[i]);
        uint32_t *number = zp_map_at(&numbers, group);
        if (!*number) {
            json_object *row = zp_json_add_row(types);
            char *whole = zp_origin_name(&self->view, group, true),
                 *brief = zp_origin_name(&self->view, group, false);
            zp_json_set_text(row, "name", whole);
            zp_json_set_text(row, "brief", brief);
            zp_json_set_number(row, "kind", self->view.graph->origins.items[group].kind);
            *number = json_object_array_length(types);
            free(whole);
            free(brief);
        }
        zp_column_push(of_node, *number - 1);
    }
    zp_map_free(&numbers);
}

/* "edges" has three values for each: to, from and field. */
static void add_retainers(excerpt *self) {
    const zp_graph *graph = self->view.graph;
    zp_part_column *edges = zp_part_add_column(self->part, "edges");
    int64_t *counts = zp_allocate(self->sent.count, sizeof *counts);
    uint8_t *listed = zp_allocate(self->sent.count, sizeof *listed);
    for (ecoprof_node_id from = 0; from < graph->nodes.count; from++)
        ZP_FOR_EDGES(edge, graph, from) {
            int64_t to = number_of(self, edge->to);
            if (to < 0 || zp_edge_is_weak(graph, from, edge->to)) continue;
            counts[to]++;
            if (!self->numbers[from] || listed[to] == MOST_RETAINERS) continue;
            listed[to]++;
            zp_column_push(edges, to);
            zp_column_push(edges, number_of(self, from));
            zp_column_push(edges, edge->label);
        }
    zp_part_add_values(self->part, "retainerCounts", counts, self->sent.count);
    free(counts);
    free(listed);
}

/* "frames" has four values for each: its caller's number, function, path and line. Numbers count
 * from 1, and 0 is no frame. */
static void add_stacks(excerpt *self) {
    const ecoprof *profile = self->view.profile;
    const ecoprof_id *shown = self->view.selection->shown;
    zp_part_column *stacks = zp_part_add_column(self->part, "stacks");
    zp_part_column *frames = zp_part_add_column(self->part, "frames");
    zp_text_list paths = {.array = zp_json_set_array(self->part->json, "paths")};
    ZP_ARRAY(ecoprof_id) pending = {0};
    zp_map numbers = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < self->sent.count; i++) {
        ecoprof_id stack = shown[zp_origin_of(self->view.graph, self->sent.items[i])->stack];
        for (; stack && !zp_map_get(&numbers, stack);
             stack = shown[profile->stacks.items[stack].parent])
            ZP_PUSH(&pending, stack);
        uint32_t caller = stack ? zp_map_get(&numbers, stack) : 0;
        while (pending.count > 0) {
            stack = pending.items[--pending.count];
            const ecoprof_frame *frame = zp_stack_frame(profile, stack);
            uint32_t values[] = {caller, frame->function,
                                 zp_text_list_add(&paths, profile, frame->file), frame->line};
            for (size_t k = 0; k < ZP_COUNT_OF(values); k++) zp_column_push(frames, values[k]);
            caller = *zp_map_at(&numbers, stack) = ++count;
        }
        zp_column_push(stacks, caller);
    }
    free(pending.items);
    zp_map_free(&numbers);
    zp_map_free(&paths.numbers);
}

bool zp_part_heap_graph(const zp_part_request *request, zp_part *part) {
    excerpt self = {.view = zp_heap_view_open(request->selection, request->at[ZP_AXIS_SNAPSHOT]),
                    .part = part};
    self.heap = zp_heap_analysed(&self.view);
    self.numbers = zp_allocate(self.view.graph->nodes.count, sizeof *self.numbers);
    choose_nodes(&self);
    add_nodes(&self);
    add_types(&self);
    add_retainers(&self);
    add_stacks(&self);
    free(self.sent.items);
    free(self.numbers);
    zp_heap_view_close(&self.view);
    return true;
}
