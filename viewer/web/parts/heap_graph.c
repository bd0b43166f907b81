/* The objects of a heap snapshot's excerpt, and its leaks. Every size and count is still that of
 * the whole heap. */
#include <stdlib.h>

#include "web/parts/heap_excerpt.h"
#include "web/parts/parts.h"

#define MOST_RETAINERS 20

static int64_t number_of(const zp_heap_excerpt *self, ecoprof_node_id node) {
    return node == ECOPROF_NO_NODE ? -1 : (int64_t)self->numbers[node] - 1;
}

static void add_nodes(const zp_heap_excerpt *self, zp_part *part) {
    static const char *const names[] = {"addresses",  "sizes",   "retained",    "states",
                                        "dominators", "parents", "parentFields"};
    const ecoprof_heap *heap = self->heap;
    zp_part_column *columns[ZP_COUNT_OF(names)];
    for (size_t k = 0; k < ZP_COUNT_OF(names); k++)
        columns[k] = zp_part_add_delta_column(part, names[k]);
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
    json_object *fields = zp_json_set_array(part->json, "fields");
    for (size_t i = 0; i < heap->graph->labels.count; i++)
        zp_part_push_text(fields, ecoprof_text(heap->profile, heap->graph->labels.items[i].field));
}

static void add_types(const zp_heap_excerpt *self, zp_part *part) {
    json_object *types = zp_json_set_array(part->json, "types");
    zp_part_column *of_node = zp_part_add_column(part, "typeIds");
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
static void add_retainers(const zp_heap_excerpt *self, zp_part *part) {
    const zp_graph *graph = self->view.graph;
    zp_part_column *edges = zp_part_add_column(part, "edges");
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
    zp_part_add_values(part, "retainerCounts", counts, self->sent.count);
    free(counts);
    free(listed);
}

/* "frames" has four values for each: its caller's number, function, path and line. Numbers count
 * from 1, and 0 is no frame. */
static void add_stacks(const zp_heap_excerpt *self, zp_part *part) {
    const ecoprof *profile = self->view.profile;
    const ecoprof_id *shown = self->view.selection->shown;
    zp_part_column *stacks = zp_part_add_column(part, "stacks");
    zp_part_column *frames = zp_part_add_column(part, "frames");
    zp_text_list paths = {.array = zp_json_set_array(part->json, "paths")};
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

/* What the page sorts blocks by, besides their types. All are 0 for a node that is no block. */
static void add_kinds(const zp_heap_excerpt *self, zp_part *part) {
    json_object *holders = zp_json_set_array(part->json, "holders");
    for (size_t i = 0; i < self->holders.names.count; i++)
        zp_part_push_text(holders, self->holders.names.items[i]);
    const char *const names[] = {"holderIds", "leakIds", "firstSnapshots"};
    const uint32_t *values[] = {self->holders.of_block, self->leak_of_block, self->first_snapshots};
    for (size_t k = 0; k < ZP_COUNT_OF(names); k++) {
        zp_part_column *column = zp_part_add_column(part, names[k]);
        for (size_t i = 0; i < self->sent.count; i++) {
            ecoprof_node_id node = self->sent.items[i];
            zp_column_push(column, node < self->view.block_count ? values[k][node] : 0);
        }
    }
}

static void add_leaks(const zp_heap_excerpt *self, zp_part *part) {
    json_object *leaks = zp_json_set_array(part->json, "leaks");
    for (size_t i = 0; i < self->leaks.count; i++) {
        const zp_leak_site *site = &self->leaks.items[i];
        json_object *row = zp_json_add_row(leaks);
        zp_json_set_number(row, "id", (int64_t)i + 1);
        zp_json_set_number(row, "blocks", site->direct.blocks + site->indirect.blocks);
        zp_json_set_number(row, "direct", site->direct.bytes);
        zp_json_set_number(row, "indirect", site->indirect.bytes);
    }
}

bool zp_part_heap_graph(const zp_part_request *request, zp_part *part) {
    zp_heap_excerpt self = zp_heap_excerpt_of(request->selection, request->at[ZP_AXIS_SNAPSHOT]);
    add_nodes(&self, part);
    add_types(&self, part);
    add_kinds(&self, part);
    add_leaks(&self, part);
    add_retainers(&self, part);
    add_stacks(&self, part);
    zp_heap_excerpt_free(&self);
    return true;
}
