/* What is worked out from a snapshot's graph. Weak edges count in none of it. All takes time close
 * to linear, and nothing recurses. */
#ifndef ZP_HEAP_ANALYSIS_H
#define ZP_HEAP_ANALYSIS_H

#include "heap/graph.h"

/* The arrays have an entry for each node. The root has no dominator and no parent. */
struct ecoprof_heap {
    const ecoprof *profile;
    const ecoprof_snapshot *snapshot;
    const zp_graph *graph;
    size_t block_count;
    ecoprof_node_id *dominators;
    uint64_t *retained_bytes;
    ecoprof_node_id *parents; /* on a shortest path from the root */
    uint32_t *parent_labels;  /* of the edge from there */
    /* The nodes that the root leads to, nearest first, so a parent comes before its children. */
    ecoprof_node_id *by_distance;
    size_t reached_count;
    /* NULL until retainers are asked for. A node's start where those of the one before it end. */
    uint32_t *retainers_ends, *retainer_edges;
};

/* Fills `dominators` and `retained_bytes`. */
void zp_heap_find_dominators(ecoprof_heap *heap);

#endif
