/* A snapshot's graph as it is stored: 24 bytes a node and 8 an edge.
 *
 *   nodes:  blocks by address | variables, stacks, registers, mappings | leaks | root
 *   edges:  grouped by their source, in the order of the nodes
 *
 * What many nodes share is in an origin, and what many edges share is in a label. zprof's own code
 * reads these arrays directly; other programs use the calls in ecoprof.h. */
#ifndef ZP_HEAP_GRAPH_H
#define ZP_HEAP_GRAPH_H

#include <ecoprof.h>

#include "containers/array.h"

/* No size is larger, so no sum of 2^32 sizes that lie apart in memory is either. */
#define ZP_ADDRESS_LIMIT (UINT64_C(1) << 57)

typedef struct {
    uint64_t address, size_bytes;
    uint32_t origin : 29;
    uint32_t state : 3; /* an ecoprof_node_state */
    uint32_t edges_end; /* its edges start where those of the node before it end */
} zp_heap_node;

typedef struct {
    ecoprof_node_id to;
    uint32_t label;
} zp_heap_edge;

enum {
    ZP_ORIGIN_RUNTIME = 1, /* a root in the C or C++ library, or blocks that it allocated */
    ZP_ORIGIN_LOADER = 2,  /* blocks that the dynamic loader allocated */
    ZP_ORIGIN_VECTOR = 4,  /* the storage of a std::vector */
};

typedef struct {
    uint32_t kind; /* an ecoprof_node_kind */
    ecoprof_string name, type;
    ecoprof_id stack, thread;
    uint32_t element_bytes, header_bytes; /* of the type, and before it; 0 if unknown */
    uint32_t flags;
} zp_heap_origin;

typedef struct {
    ecoprof_string field;
    ecoprof_string container; /* the type of the standard container that the word is part of */
    uint32_t offset_bytes;    /* of the first word that had this label */
} zp_heap_label;

/* A vector that is not full. These are in order of node. */
typedef struct {
    uint64_t used_bytes;
    ecoprof_node_id node;
} zp_heap_fill;

struct ecoprof_graph {
    ZP_ARRAY(zp_heap_node) nodes;
    ZP_ARRAY(zp_heap_edge) edges;
    ZP_ARRAY(zp_heap_origin) origins;
    ZP_ARRAY(zp_heap_label) labels;
    ZP_ARRAY(zp_heap_fill) fills;
};
typedef struct ecoprof_graph zp_graph;

static inline uint32_t zp_edges_start(const zp_graph *graph, ecoprof_node_id node) {
    return node ? graph->nodes.items[node - 1].edges_end : 0;
}

/* Runs with `edge` at each of the node's edges. */
#define ZP_FOR_EDGES(edge, graph, node)                                                            \
    for (const zp_heap_edge *                                                                      \
             edge = (graph)->edges.items + zp_edges_start(graph, node),                            \
            *edge##_end = (graph)->edges.items + (graph)->nodes.items[node].edges_end;             \
         (edge) < edge##_end; (edge)++)

/* For a breadth-first walk: starts fetching what the nodes a little further in `queue` will need.
 */
__attribute__((always_inline)) static inline void
zp_prefetch_queued(const zp_graph *graph, const ecoprof_node_id *queue, size_t count) {
    const size_t edges_ahead = 8, nodes_ahead = 16;
    if (count <= nodes_ahead) return;
    __builtin_prefetch(&graph->nodes.items[queue[nodes_ahead]]);
    __builtin_prefetch(graph->edges.items + zp_edges_start(graph, queue[edges_ahead]));
}

static inline const zp_heap_origin *zp_origin_of(const zp_graph *graph, ecoprof_node_id node) {
    return &graph->origins.items[graph->nodes.items[node].origin];
}

/* Whether a block's size is no multiple of its type's, so that it is one object followed by other
 * data, and no array. An array of words may have a few bytes to spare. */
static inline bool zp_has_tail(const zp_graph *graph, ecoprof_node_id node) {
    const zp_heap_origin *origin = zp_origin_of(graph, node);
    return origin->element_bytes > sizeof(uint64_t) &&
           (graph->nodes.items[node].size_bytes - origin->header_bytes) % origin->element_bytes;
}

static inline bool zp_is_leak(const zp_heap_node *node) {
    return node->state >= ECOPROF_LEAKED;
}

/* A leak must not take a part in what retains a reachable block. */
static inline bool zp_edge_is_weak(const zp_graph *graph, ecoprof_node_id from,
                                   ecoprof_node_id to) {
    return zp_is_leak(&graph->nodes.items[from]) && !zp_is_leak(&graph->nodes.items[to]);
}

/* Appends a snapshot with an empty graph. The pointer lasts until the next call. */
ecoprof_snapshot *zp_snapshot_add(ecoprof *profile);
/* Moves a snapshot whose uid is 0 from the list to `peak_snapshot`. A file has it first in the
 * list, where a reader that does not know of it still finds the right one last. */
void zp_snapshot_set_peak_apart(ecoprof *profile);

/* The snapshots with the peak's, which comes last. Any index past the list stands for that. */
static inline size_t zp_snapshot_count(const ecoprof *profile) {
    return profile->snapshots.count + (profile->peak_snapshot.graph != NULL);
}

static inline const ecoprof_snapshot *zp_snapshot_at(const ecoprof *profile, size_t index) {
    return index < profile->snapshots.count ? &profile->snapshots.items[index]
                                            : &profile->peak_snapshot;
}

void zp_graph_free(zp_graph *graph);

/* The blocks are the nodes below this. */
size_t zp_graph_block_count(const zp_graph *graph);

/* Returns what is wrong with the graph's ids and sizes, or NULL. */
const char *zp_graph_fault(const ecoprof *profile, const zp_graph *graph);

/* For a graph of blocks and roots: gives each block its state, and adds the last two nodes. */
void zp_graph_close(ecoprof *profile, zp_graph *graph);

/* Makes the table "leaks" say what one of the profile's graphs does. */
void zp_graph_tally_leaks(ecoprof *profile, const zp_graph *graph);

#endif
