/* Who holds a block, and which blocks hold most. */
#ifndef ZP_ANALYSIS_HEAP_PATHS_H
#define ZP_ANALYSIS_HEAP_PATHS_H

#include "analysis/costs/ranking.h"
#include "analysis/heap/view.h"

/* "bucket.next": a node, and the field that an edge with that label leaves it by. For free(). */
char *zp_heap_step_text(const zp_heap_view *view, ecoprof_node_id node, uint32_t label,
                        bool is_whole);

/* The shortest path from a root: "cache.table -> bucket.next ×3 -> entry". A very long one loses
 * its middle. For free(). */
char *zp_heap_path_text(zp_heap_view *view, ecoprof_node_id node, bool is_whole);

typedef enum {
    ZP_RANK_BLOCKS,
    ZP_RANK_HOLDERS, /* blocks, without those that one of their own type holds */
    ZP_RANK_ROOTS,   /* variables, stacks and the like */
} zp_heap_candidates;

/* The nodes of interest that retain most. */
zp_ranking zp_heap_rank(zp_heap_view *view, zp_heap_candidates candidates, size_t limit);

typedef struct {
    size_t blocks;           /* on the longest of the shortest paths */
    size_t levels;           /* the same, where a run of one type is one level */
    ecoprof_node_id deepest; /* by levels, and then by blocks; or ECOPROF_NO_NODE */
    size_t deepest_blocks;   /* on its path */
} zp_heap_depth;

zp_heap_depth zp_heap_measure_depth(zp_heap_view *view);

#endif
