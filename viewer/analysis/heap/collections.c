/* Linked blocks are joined by union-find. The nodes of standard containers are joined only through
 * their links, so that a map in the value of another of its type stays a map of its own. */
#include "analysis/heap/collections.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/costs/ranking.h"
#include "containers/strings.h"

#define WORD_BYTES 8
#define LOOK_AHEAD 32
#define LEAST_POINTERS 8 /* for a block of no type to pass for an array */

typedef struct {
    const char *prefix;
    uint32_t link_bytes;
    const char *kind, *keyed_kind; /* with 0 link_bytes: a part that is no collection itself */
} library_node;

static const library_node library_nodes[] = {
    {"_Rb_tree_node<", 32, "set", "map"},
    {"_Hash_node<", 8, "unordered_set", "unordered_map"},
    {"_List_node<", 16, "list", "list"},
    {"_Fwd_list_node<", 8, "list", "list"},
    {"_Hash_node_base", 0, NULL, NULL},
    {"__tree_node<", 32, "set", "map"},
    {"__hash_node<", 8, "unordered_set", "unordered_map"},
    {"__list_node<", 16, "list", "list"},
    {"__forward_list_node<", 8, "list", "list"},
    {"__hash_node_base", 0, NULL, NULL},
};

typedef struct {
    uint32_t link_bytes;
    const char *kind; /* NULL unless it is a library's node */
    bool is_text;
} origin_shape;

typedef struct {
    const zp_heap_view *view;
    const ecoprof_heap *heap;
    origin_shape *shapes; /* by origin */
    ecoprof_node_id
        *leaders;     /* at last, the element of each block's collection nearest to a root */
    uint32_t *counts; /* by leader */
    int64_t *retained_bytes;
} finder;

static origin_shape shape_of(const char *type) {
    origin_shape shape = {UINT32_MAX, NULL, strcmp(type, "char") == 0};
    if (!zp_starts_with(type, "std::")) return shape;
    const char *name = type + strcspn(type, "<");
    while (name[-1] != ':') name--;
    for (size_t i = 0; i < ZP_COUNT_OF(library_nodes); i++) {
        const library_node *known = &library_nodes[i];
        if (!zp_starts_with(name, known->prefix)) continue;
        const char *value = name + strlen(known->prefix);
        size_t length = strcspn(value, "<,");
        bool is_keyed =
            memmem(value, length, "::pair", 6) || memmem(value, length, "_value_type", 11);
        return (origin_shape){known->link_bytes, is_keyed ? known->keyed_kind : known->kind, false};
    }
    return shape;
}

static const origin_shape *shape_at(const finder *self, ecoprof_node_id id) {
    return &self->shapes[self->view->graph->nodes.items[id].origin];
}

static uint64_t capacity_of(const finder *self, ecoprof_node_id id) {
    const zp_graph *graph = self->view->graph;
    const zp_heap_origin *origin = zp_origin_of(graph, id);
    uint64_t size_bytes = graph->nodes.items[id].size_bytes;
    if (!origin->element_bytes) {
        uint64_t pointers = graph->nodes.items[id].edges_end - zp_edges_start(graph, id);
        return !origin->type && pointers >= LEAST_POINTERS &&
                       pointers * 4 * WORD_BYTES >= size_bytes
                   ? pointers
                   : 1;
    }
    return size_bytes > origin->header_bytes && !zp_has_tail(graph, id)
               ? (size_bytes - origin->header_bytes) / origin->element_bytes
               : 1;
}

static bool is_array(const finder *self, ecoprof_node_id id) {
    return zp_origin_of(self->view->graph, id)->flags & ZP_ORIGIN_VECTOR ||
           capacity_of(self, id) > 1;
}

static ecoprof_node_id leader_of(ecoprof_node_id *leaders, ecoprof_node_id id) {
    while (leaders[id] != id) id = leaders[id] = leaders[leaders[id]];
    return id;
}

/* One function may allocate all that a program has. Its blocks of no type are taken to be alike if
 * they have one size, or one stack. */
static bool are_alike(const zp_graph *graph, ecoprof_node_id a, ecoprof_node_id b) {
    return zp_origin_of(graph, a)->type ||
           graph->nodes.items[a].size_bytes == graph->nodes.items[b].size_bytes ||
           zp_origin_of(graph, a)->stack == zp_origin_of(graph, b)->stack;
}

/* `kinds` holds each block's group, or ECOPROF_NO_NODE for an array; leaks are kinds of their own.
 */
static void join_linked(finder *self) {
    const zp_graph *graph = self->view->graph;
    size_t count = self->view->block_count;
    uint32_t *kinds = zp_allocate(graph->nodes.count, sizeof *kinds);
    for (size_t id = 0; id < graph->nodes.count; id++)
        kinds[id] = id >= count || is_array(self, id)
                        ? ECOPROF_NO_NODE
                        : 2 * zp_group_of(self->view, id) + zp_is_leak(&graph->nodes.items[id]);
    for (size_t id = 0; id < count; id++) self->leaders[id] = id;
    for (size_t id = 0; id < count; id++) {
        if (kinds[id] == ECOPROF_NO_NODE) continue;
        uint32_t link_bytes = shape_at(self, id)->link_bytes;
        ZP_FOR_EDGES(edge, graph, id) {
            if (graph->edges.items + graph->edges.count - edge > LOOK_AHEAD) {
                __builtin_prefetch(&kinds[edge[LOOK_AHEAD].to]);
                __builtin_prefetch(self->leaders + edge[LOOK_AHEAD].to);
            }
            if (kinds[edge->to] != kinds[id] ||
                graph->labels.items[edge->label].offset_bytes >= link_bytes ||
                !are_alike(graph, id, edge->to))
                continue;
            ecoprof_node_id a = leader_of(self->leaders, id),
                            b = leader_of(self->leaders, edge->to);
            self->leaders[a > b ? a : b] = a > b ? b : a;
        }
    }
    free(kinds);
}

static void lead_by_nearest(finder *self) {
    size_t count = self->view->block_count;
    uint32_t *nearest = zp_allocate(count, sizeof *nearest); /* by leader, plus 1 */
    for (size_t id = 0; id < count; id++) self->leaders[id] = self->leaders[self->leaders[id]];
    for (size_t i = 0; i < self->heap->reached_count; i++) {
        ecoprof_node_id id = self->heap->by_distance[i];
        if (id < count && !nearest[self->leaders[id]]) nearest[self->leaders[id]] = id + 1;
    }
    for (size_t id = 0; id < count; id++)
        if (nearest[self->leaders[id]]) self->leaders[id] = nearest[self->leaders[id]] - 1;
    free(nearest);
}

static bool is_member(const finder *self, ecoprof_node_id id, ecoprof_node_id leader) {
    return id < self->view->block_count && self->leaders[id] == leader;
}

static void measure(finder *self) {
    const zp_heap_view *view = self->view;
    for (size_t id = 0; id < view->block_count; id++) {
        ecoprof_node_id leader = self->leaders[id];
        self->counts[leader]++;
        if (!is_member(self, self->heap->dominators[id], leader))
            self->retained_bytes[leader] += (int64_t)self->heap->retained_bytes[id];
    }
    for (size_t id = 0; id < view->block_count; id++) {
        if (!self->counts[id]) continue;
        const origin_shape *shape = shape_at(self, id);
        bool is_vector = zp_origin_of(view->graph, id)->flags & ZP_ORIGIN_VECTOR;
        bool is_collection =
            self->counts[id] > 1 || is_vector || (is_array(self, id) && !shape->is_text);
        if (!is_collection || !shape->link_bytes || !zp_is_of_interest(view, id))
            self->retained_bytes[id] = 0;
    }
}

static bool is_under_deque(const finder *self, ecoprof_node_id id) {
    const zp_heap_view *view = self->view;
    if (self->heap->parents[id] == ECOPROF_NO_NODE) return false;
    ecoprof_string container = view->graph->labels.items[self->heap->parent_labels[id]].container;
    const char *type = ecoprof_text(view->profile, container);
    return container && memmem(type, strcspn(type, "<"), "::deque", strlen("::deque"));
}

/* A deque points first to its table of chunks, which stands for them all. */
static void fold_deques(finder *self) {
    for (size_t i = 0; i < self->heap->reached_count; i++) {
        ecoprof_node_id id = self->heap->by_distance[i];
        if (id >= self->view->block_count || !self->retained_bytes[id] || !is_under_deque(self, id))
            continue;
        ZP_FOR_EDGES(edge, self->view->graph, id) {
            if (edge->to >= self->view->block_count) continue;
            if (self->heap->dominators[edge->to] != id)
                self->retained_bytes[id] += self->retained_bytes[edge->to];
            self->retained_bytes[edge->to] = 0;
        }
    }
}

/* An element of a list leads on to one other at most. The first may lead both ways. */
static bool branches_at(const finder *self, ecoprof_node_id id) {
    ecoprof_node_id leader = self->leaders[id], parent = self->heap->parents[id];
    ecoprof_node_id onward[2] = {ECOPROF_NO_NODE,
                                 is_member(self, parent, leader) ? parent : ECOPROF_NO_NODE};
    ZP_FOR_EDGES(edge, self->view->graph, id) {
        if (!is_member(self, edge->to, leader) || edge->to == onward[0] || edge->to == onward[1])
            continue;
        if (onward[0] != ECOPROF_NO_NODE && onward[1] != ECOPROF_NO_NODE) return true;
        onward[onward[0] != ECOPROF_NO_NODE] = edge->to;
    }
    return false;
}

static void name_trees(finder *self, zp_collections *found) {
    memset(self->counts, 0, self->view->block_count * sizeof *self->counts);
    for (size_t i = 0; i < found->count; i++)
        if (!found->items[i].kind) self->counts[found->items[i].node] = i + 1;
    for (size_t id = 0; id < self->view->block_count; id++) {
        uint32_t *number = &self->counts[self->leaders[id]];
        if (!*number || !branches_at(self, id)) continue;
        found->items[*number - 1].kind = "tree";
        *number = 0;
    }
    for (size_t i = 0; i < found->count; i++)
        if (!found->items[i].kind) found->items[i].kind = "list";
}

static int compare_fill(const void *node, const void *fill) {
    ecoprof_node_id a = *(const ecoprof_node_id *)node, b = ((const zp_heap_fill *)fill)->node;
    return (a > b) - (a < b);
}

static int64_t vector_length(const finder *self, ecoprof_node_id id) {
    const zp_graph *graph = self->view->graph;
    uint32_t element_bytes = zp_origin_of(graph, id)->element_bytes;
    const zp_heap_fill *fill =
        graph->fills.count
            ? bsearch(&id, graph->fills.items, graph->fills.count, sizeof *fill, compare_fill)
            : NULL;
    while (fill && fill > graph->fills.items && fill[-1].node == id) fill--;
    return (int64_t)(fill && element_bytes ? fill->used_bytes / element_bytes
                                           : capacity_of(self, id));
}

static zp_collection describe(const finder *self, ecoprof_node_id id) {
    const zp_graph *graph = self->view->graph;
    const zp_heap_origin *origin = zp_origin_of(graph, id);
    zp_collection found = {shape_at(self, id)->kind, id, .elements = self->counts[id],
                           .retained_bytes = self->retained_bytes[id]};
    bool is_vector = origin->flags & ZP_ORIGIN_VECTOR && origin->element_bytes;
    if (self->heap->parents[id] != ECOPROF_NO_NODE && (found.kind || is_vector))
        found.container = graph->labels.items[self->heap->parent_labels[id]].container;
    if (is_under_deque(self, id)) {
        found.kind = "deque";
        found.elements = ZP_UNKNOWN_LENGTH;
        ZP_FOR_EDGES(edge, graph, id) found.capacity += (int64_t)capacity_of(self, edge->to);
        return found;
    }
    if (!is_array(self, id)) return found;
    found.kind = is_vector ? "vector" : "array";
    found.elements = vector_length(self, id);
    found.capacity = is_vector ? (int64_t)capacity_of(self, id) : 0;
    return found;
}

zp_collections zp_heap_collections(zp_heap_view *view, size_t limit) {
    const zp_graph *graph = view->graph;
    size_t count = view->block_count;
    finder self = {view, zp_heap_analysed(view),
                   .shapes = zp_allocate(graph->origins.count, sizeof *self.shapes),
                   .leaders = zp_allocate(graph->nodes.count, sizeof *self.leaders)};
    for (size_t i = 0; i < graph->origins.count; i++)
        self.shapes[i] = shape_of(ecoprof_text(view->profile, graph->origins.items[i].type));
    join_linked(&self);
    lead_by_nearest(&self);
    self.counts = zp_allocate(count, sizeof *self.counts);
    self.retained_bytes = zp_allocate(count, sizeof *self.retained_bytes);
    measure(&self);
    fold_deques(&self);

    zp_ranking top = zp_rank(self.retained_bytes, count, limit);
    zp_collections found = {0};
    for (size_t i = 0; i < top.count; i++) ZP_PUSH(&found, describe(&self, top.ids[i]));
    name_trees(&self, &found);
    free(top.ids);
    free(self.shapes);
    free(self.leaders);
    free(self.counts);
    free(self.retained_bytes);
    return found;
}
