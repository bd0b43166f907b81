/* Which blocks are leaked. Floods from the program's roots, then from the runtime's, then from each
 * block that is left. The states live in a byte array meanwhile, which
 * fits the cache where the nodes would not. */
#include "heap/graph.h"
#include "tables/lists.h"

#include <stdlib.h>
#include <string.h>

enum { UNSEEN = ECOPROF_STATE_COUNT, FOLLOWER };

typedef struct {
    zp_graph *graph;
    uint8_t *states;
    ecoprof_node_id *queue;
} flooding;

/* Gives `state` to all that `start` leads to through nodes whose state is in the set `open`. */
static void flood(const flooding *self, ecoprof_node_id start, unsigned open, unsigned state) {
    const zp_graph *graph = self->graph;
    ecoprof_node_id *queue = self->queue;
    size_t count = 1;
    queue[0] = start;
    for (size_t next = 0; next < count; next++) {
        zp_prefetch_queued(graph, queue + next, count - next);
        ZP_FOR_EDGES(edge, graph, queue[next]) {
            if (!(open >> self->states[edge->to] & 1) || edge->to == start) continue;
            self->states[edge->to] = state;
            queue[count++] = edge->to;
        }
    }
}

static void flood_from_roots(const flooding *self, size_t block_count, bool of_runtime) {
    for (size_t id = block_count; id < self->graph->nodes.count; id++) {
        self->states[id] = ECOPROF_REACHABLE;
        if (!(zp_origin_of(self->graph, id)->flags & ZP_ORIGIN_RUNTIME) != of_runtime)
            flood(self, id, 1 << UNSEEN, of_runtime ? ECOPROF_RUNTIME : ECOPROF_REACHABLE);
    }
}

/* Each block that no earlier one leads to is a candidate. No candidate leads to a later one, so a
 * second round, from the last, leaves those that no other leads to. */
static void find_leaks(const flooding *self, size_t block_count) {
    for (size_t id = 0; id < block_count; id++) {
        if (self->states[id] != UNSEEN) continue;
        self->states[id] = ECOPROF_LEAKED;
        flood(self, id, 1 << UNSEEN, FOLLOWER);
    }
    for (size_t id = block_count; id-- > 0;)
        if (self->states[id] == ECOPROF_LEAKED)
            flood(self, id, 1 << FOLLOWER | 1 << ECOPROF_LEAKED, ECOPROF_LEAKED_INDIRECTLY);
}

/* What the program allocated is its own even if only libc holds it, as with putenv. */
static ecoprof_node_state settled(ecoprof_node_state state, uint32_t flags) {
    if (state >= ECOPROF_LEAKED) return state;
    if (flags & ZP_ORIGIN_LOADER) return ECOPROF_RUNTIME;
    return flags & ZP_ORIGIN_RUNTIME ? state : ECOPROF_REACHABLE;
}

static void classify(zp_graph *graph, size_t block_count) {
    flooding self = {graph, zp_allocate(graph->nodes.count, 1),
                     zp_allocate(graph->nodes.count, sizeof *self.queue)};
    memset(self.states, UNSEEN, graph->nodes.count);
    flood_from_roots(&self, block_count, false);
    flood_from_roots(&self, block_count, true);
    find_leaks(&self, block_count);
    for (size_t id = 0; id < block_count; id++)
        graph->nodes.items[id].state = settled(self.states[id], zp_origin_of(graph, id)->flags);
    free(self.states);
    free(self.queue);
}

static void add_holder(zp_graph *graph, ecoprof_node_kind kind, ecoprof_string name) {
    ZP_PUSH(&graph->nodes,
            (zp_heap_node){.origin = graph->origins.count, .edges_end = graph->edges.count});
    ZP_PUSH(&graph->origins, (zp_heap_origin){.kind = kind, .name = name});
}

void zp_graph_close(ecoprof *profile, zp_graph *graph) {
    size_t block_count = zp_graph_block_count(graph);
    classify(graph, block_count);
    uint32_t no_field = graph->labels.count;
    ZP_PUSH(&graph->labels, (zp_heap_label){0});
    for (size_t id = 0; id < block_count; id++)
        if (graph->nodes.items[id].state == ECOPROF_LEAKED)
            ZP_PUSH(&graph->edges, (zp_heap_edge){id, no_field});
    add_holder(graph, ECOPROF_NODE_LEAKS, ecoprof_add_string(profile, "[leaked]"));
    for (size_t id = block_count; id < graph->nodes.count; id++)
        ZP_PUSH(&graph->edges, (zp_heap_edge){id, no_field});
    add_holder(graph, ECOPROF_NODE_ROOT, ecoprof_add_string(profile, "[root]"));
}

enum { STACK, THREAD, TYPE, LEAKED_BYTES, LEAKED_BLOCKS, COLUMN_COUNT };

static ecoprof_table *empty_leaks_table(ecoprof *profile) {
    static const ecoprof_column columns[COLUMN_COUNT] = {
        [STACK] = {.name = "stack", .kind = ECOPROF_STACK},
        [THREAD] = {.name = "thread", .kind = ECOPROF_THREAD},
        [TYPE] = {.name = "type", .kind = ECOPROF_STRING},
        [LEAKED_BYTES] = {.name = "leaked_bytes", .kind = ECOPROF_AMOUNT},
        [LEAKED_BLOCKS] = {.name = "leaked_blocks", .kind = ECOPROF_AMOUNT},
    };
    for (size_t i = 0; i < profile->tables.count; i++) {
        if (strcmp(profile->tables.items[i]->name, "leaks") != 0) continue;
        zp_table_free(profile->tables.items[i]);
        profile->tables.items[i] = profile->tables.items[--profile->tables.count];
    }
    return ecoprof_add_table(profile, "leaks", columns, COLUMN_COUNT);
}

void zp_graph_tally_leaks(ecoprof *profile, const zp_graph *graph) {
    int64_t(*rows)[COLUMN_COUNT] = zp_allocate(graph->origins.count, sizeof *rows);
    for (size_t id = 0; id < graph->nodes.count; id++) {
        const zp_heap_node *node = &graph->nodes.items[id];
        if (!zp_is_leak(node) || node->state == ECOPROF_SUPPRESSED) continue;
        rows[node->origin][LEAKED_BYTES] += (int64_t)node->size_bytes;
        rows[node->origin][LEAKED_BLOCKS]++;
    }
    ecoprof_table *table = empty_leaks_table(profile);
    for (size_t i = 0; i < graph->origins.count; i++) {
        rows[i][STACK] = graph->origins.items[i].stack;
        rows[i][THREAD] = graph->origins.items[i].thread;
        rows[i][TYPE] = graph->origins.items[i].type;
        if (rows[i][LEAKED_BLOCKS]) ecoprof_sum_row(table, rows[i]);
    }
    free(rows);
}
