/* Dominators by semi-NCA (Georgiadis, Tarjan and Werneck).
 *
 * Nodes are renumbered in depth-first order from 1. Going down those numbers, a forest with path
 * compression gives each its semidominator. The dominator is then the nearest ancestor of its
 * parent, in the dominator tree so far, that is not past the semidominator. Walking there a step at
 * a time is quadratic on a list with a cursor into it, so each node also has a jump pointer, in
 * Myers's skew-binary scheme, that makes the walk logarithmic. */
#include "heap/analysis.h"

#include <stdlib.h>

#define LOOK_AHEAD 16

typedef struct {
    uint32_t ancestor;
    uint32_t least; /* the lowest semidominator from here up to, but without, `ancestor` */
} forest_entry;

typedef struct {
    const zp_graph *graph;
    uint32_t count;                   /* of the nodes that were reached */
    uint32_t *numbers;                /* by node; 0 if it was not reached */
    ecoprof_node_id *nodes;           /* by number, as is all that follows */
    uint32_t *parents;                /* in the search tree, and at last in the dominator tree */
    uint32_t *semis;                  /* while searching: the next edge to follow */
    uint32_t *callers_ends, *callers; /* the predecessors that have higher numbers */
} solver;

static void enter(solver *self, ecoprof_node_id node, uint32_t parent) {
    uint32_t number = self->numbers[node] = ++self->count;
    self->nodes[number] = node;
    self->parents[number] = parent;
    self->semis[number] = zp_edges_start(self->graph, node);
    const zp_heap_edge *edge = self->graph->edges.items + self->semis[number];
    uint32_t edge_count = self->graph->nodes.items[node].edges_end - self->semis[number];
    for (uint32_t i = 0; i < edge_count && i < LOOK_AHEAD; i++) {
        __builtin_prefetch(&self->numbers[edge[i].to]);
        __builtin_prefetch(&self->graph->nodes.items[edge[i].to]);
    }
}

/* The parents are the stack. */
static void search(solver *self) {
    const zp_graph *graph = self->graph;
    enter(self, graph->nodes.count - 1, 0);
    for (uint32_t at = 1; at;) {
        if (at > LOOK_AHEAD) {
            __builtin_prefetch(&graph->nodes.items[self->nodes[at - LOOK_AHEAD]]);
            __builtin_prefetch(graph->edges.items + self->semis[at - LOOK_AHEAD]);
        }
        ecoprof_node_id node = self->nodes[at];
        uint32_t next = self->semis[at], end = graph->nodes.items[node].edges_end;
        while (next < end && (self->numbers[graph->edges.items[next].to] ||
                              zp_edge_is_weak(graph, node, graph->edges.items[next].to)))
            next++;
        self->semis[at] = next + 1;
        if (next < end) enter(self, graph->edges.items[next].to, at);
        at = next < end ? self->count : self->parents[at];
    }
}

/* Calls `visit` with the numbers of each edge's ends. */
static inline void visit_edges(solver *self, void (*visit)(solver *, uint32_t from, uint32_t to)) {
    const zp_graph *graph = self->graph;
    const zp_heap_edge *last = graph->edges.items + graph->edges.count;
    for (size_t node = 0; node < graph->nodes.count; node++) {
        uint32_t from = self->numbers[node];
        ZP_FOR_EDGES(edge, graph, node) {
            if (last - edge > 2 * LOOK_AHEAD) {
                __builtin_prefetch(&self->numbers[edge[2 * LOOK_AHEAD].to]);
                uint32_t soon = self->numbers[edge[LOOK_AHEAD].to];
                __builtin_prefetch(&self->callers_ends[soon]);
                if (!self->callers) __builtin_prefetch(&self->semis[soon]);
            }
            if (from && !zp_edge_is_weak(graph, node, edge->to))
                visit(self, from, self->numbers[edge->to]);
        }
    }
}

/* A predecessor with a lower number is itself the candidate, and need not be listed. */
static void count_caller(solver *self, uint32_t from, uint32_t to) {
    if (from > to)
        self->callers_ends[to]++;
    else if (from < self->semis[to])
        self->semis[to] = from;
}

static void place_caller(solver *self, uint32_t from, uint32_t to) {
    if (from > to) self->callers[self->callers_ends[to]++] = from;
}

static void list_callers(solver *self) {
    for (uint32_t number = 1; number <= self->count; number++)
        self->semis[number] = self->parents[number];
    self->callers_ends = zp_allocate(self->count + 1, sizeof(uint32_t));
    visit_edges(self, count_caller);
    uint32_t total = 0;
    for (uint32_t number = 1; number <= self->count; number++) {
        uint32_t start = total;
        total += self->callers_ends[number];
        self->callers_ends[number] = start;
    }
    self->callers = zp_allocate(total, sizeof(uint32_t));
    visit_edges(self, place_caller);
}

/* The lowest semidominator on the way from `number` up through the nodes above `linked_above`.
 * It halves the path as it goes, which needs no stack. */
static uint32_t evaluate(forest_entry *forest, uint32_t number, uint32_t linked_above) {
    uint32_t least = UINT32_MAX;
    while (number > linked_above) {
        forest_entry *entry = &forest[number];
        if (entry->ancestor > linked_above) {
            forest_entry above = forest[entry->ancestor];
            entry->ancestor = above.ancestor;
            if (above.least < entry->least) entry->least = above.least;
        }
        if (entry->least < least) least = entry->least;
        number = entry->ancestor;
    }
    return least;
}

/* Fetches one more step of the path of each of three callers that are soon to be evaluated. */
static inline __attribute__((always_inline)) void fetch_paths(const forest_entry *forest,
                                                              const uint32_t *caller) {
    __builtin_prefetch(&forest[caller[-3 * LOOK_AHEAD]]);
    __builtin_prefetch(&forest[forest[caller[-2 * LOOK_AHEAD]].ancestor]);
    __builtin_prefetch(&forest[forest[forest[caller[-LOOK_AHEAD]].ancestor].ancestor]);
}

static void find_semidominators(solver *self) {
    forest_entry *forest = zp_allocate(self->count + 1, sizeof *forest);
    for (uint32_t number = self->count; number > 1; number--) {
        uint32_t semi = self->semis[number];
        for (uint32_t i = self->callers_ends[number]; i-- > self->callers_ends[number - 1];) {
            if (i >= 3 * LOOK_AHEAD) fetch_paths(forest, self->callers + i);
            uint32_t least = evaluate(forest, self->callers[i], number);
            if (least < semi) semi = least;
        }
        self->semis[number] = semi;
        forest[number] = (forest_entry){self->parents[number], semi};
    }
    free(forest);
}

static void find_nearest_ancestors(solver *self) {
    struct {
        uint32_t jump, depth;
    } *tree = zp_allocate(self->count + 1, sizeof *tree);
    tree[1].jump = 1;
    for (uint32_t number = 2; number <= self->count; number++) {
        uint32_t above = self->parents[number], semi = self->semis[number];
        while (above > semi)
            above = tree[above].jump > semi ? tree[above].jump : self->parents[above];
        self->parents[number] = above;
        uint32_t jump = tree[above].jump, far = tree[jump].jump;
        bool is_even = tree[above].depth - tree[jump].depth == tree[jump].depth - tree[far].depth;
        tree[number].jump = is_even ? far : above;
        tree[number].depth = tree[above].depth + 1;
    }
    free(tree);
}

/* Only a damaged file has nodes that the root does not lead to. They are put under it. */
static void sum_up(const solver *self, ecoprof_heap *heap) {
    const zp_graph *graph = self->graph;
    ecoprof_node_id root = graph->nodes.count - 1;
    heap->dominators = zp_allocate(graph->nodes.count, sizeof *heap->dominators);
    heap->retained_bytes = zp_allocate(graph->nodes.count, sizeof *heap->retained_bytes);
    for (size_t node = 0; node < graph->nodes.count; node++) {
        heap->dominators[node] = root;
        heap->retained_bytes[node] = graph->nodes.items[node].size_bytes;
    }
    for (uint32_t number = self->count; number > 1; number--) {
        ecoprof_node_id node = self->nodes[number], above = self->nodes[self->parents[number]];
        heap->dominators[node] = above;
        heap->retained_bytes[above] += heap->retained_bytes[node];
    }
    heap->dominators[root] = ECOPROF_NO_NODE;
}

void zp_heap_find_dominators(ecoprof_heap *heap) {
    size_t room = heap->graph->nodes.count + 1;
    solver self = {.graph = heap->graph,
                   .numbers = zp_allocate(room, sizeof *self.numbers),
                   .nodes = zp_allocate(room, sizeof *self.nodes),
                   .parents = zp_allocate(room, sizeof *self.parents),
                   .semis = zp_allocate(room, sizeof *self.semis)};
    search(&self);
    list_callers(&self);
    free(self.numbers);
    find_semidominators(&self);
    free(self.callers);
    free(self.callers_ends);
    find_nearest_ancestors(&self);
    free(self.semis);
    sum_up(&self, heap);
    free(self.parents);
    free(self.nodes);
}
