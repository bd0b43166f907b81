/* The call tree: a selection's stacks without their hidden frames, merged where they then agree.
 * Node 0 is the root and has no frame. A parent's id is below its child's, so nothing here
 * recurses, however deep the stacks are. */
#ifndef ZP_ANALYSIS_CALLS_TREE_H
#define ZP_ANALYSIS_CALLS_TREE_H

#include "analysis/costs/selection.h"
#include "containers/array.h"

typedef struct {
    uint32_t parent;
    ecoprof_id frame; /* one of those that the node stands for */
} zp_node;

typedef struct {
    const ecoprof *profile;
    zp_tree_detail detail;
    ZP_ARRAY(zp_node) nodes;
    zp_groups groups; /* a group is a node, so zp_sum_by gives each node's self cost */
    /* For each node, whether hidden frames may lie between it and its parent. NULL without `mine`.
     */
    bool *is_indirect;
} zp_tree;

zp_tree zp_tree_build(const zp_selection *selection, zp_tree_detail detail);
void zp_tree_free(zp_tree *tree);

static inline const ecoprof_frame *zp_node_frame(const zp_tree *tree, uint32_t node) {
    return &tree->profile->frames.items[tree->nodes.items[node].frame];
}

/* Turns each node's self cost into its cost with callees. */
void zp_tree_accumulate(const zp_tree *tree, int64_t *costs);

/* Each function's cost with callees, from the nodes' own, for free(). A function that is on a
 * path several times counts once. */
int64_t *zp_tree_function_totals(const zp_tree *tree, const int64_t *accumulated);
/* The same for any grouping of frames, such as by line. */
int64_t *zp_tree_group_totals(const zp_tree *tree, const int64_t *accumulated,
                              const uint32_t *group_of_frame, size_t group_count);

/* Each node's place in a depth-first walk, with the root at 0. For free(). */
uint32_t *zp_tree_positions(const zp_tree *tree);

/* Calls `enter` for every node but the root, callers first, and `leave` after its callees. */
typedef void zp_tree_visitor(void *context, uint32_t node);
void zp_tree_walk(const zp_tree *tree, zp_tree_visitor *enter, zp_tree_visitor *leave,
                  void *context);

/* For each frame, the first frame that `detail` does not tell from it. For free(). */
ecoprof_id *zp_frames_alike(const ecoprof *profile, zp_tree_detail detail);
/* The same, kept by the selection, since several tables of a report need it. */
const ecoprof_id *zp_selection_alike(const zp_selection *selection, zp_tree_detail detail);

#endif
