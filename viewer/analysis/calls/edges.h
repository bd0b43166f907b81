/* The call graph: which line calls which function, and at what cost. A cost counts once however
 * often recursion puts the same call on a path. */
#ifndef ZP_ANALYSIS_CALLS_EDGES_H
#define ZP_ANALYSIS_CALLS_EDGES_H

#include "analysis/calls/tree.h"

typedef struct {
    ecoprof_id site;   /* a frame of the caller; 0 where the callee starts a stack */
    ecoprof_id callee; /* a function */
} zp_edge;

typedef struct {
    ZP_ARRAY(zp_edge) list; /* entry 0 is none */
    uint32_t *of_node;      /* the edge that leads to each node of the tree */
} zp_edges;

/* The tree is by line. Functions that `function_ids` maps to one id are taken for one function;
 * NULL keeps them all apart. */
zp_edges zp_edges_of(const zp_tree *tree, const ecoprof_id *function_ids);
void zp_edges_free(zp_edges *edges);

/* Flags, for free(), each node that has no ancestor in its own group. */
bool *zp_outermost_nodes(const zp_tree *tree, const uint32_t *group_of_node, size_t group_count);

/* A metric's amount for each node, for free(), or NULL if it was not recorded. Calls are those of
 * the node itself; any other metric includes its callees. */
int64_t *zp_node_totals(const zp_selection *selection, const zp_tree *tree, zp_metric metric);

/* Sums those amounts by group, for free(). Of nested nodes only the `outermost` count, except that
 * every call does. */
int64_t *zp_sum_outermost(const zp_selection *selection, const zp_tree *tree, zp_metric metric,
                          const uint32_t *group_of_node, size_t group_count, const bool *outermost);

#endif
