/* A call tree by function as the page takes it: in depth-first order. */
#ifndef ZP_WEB_PARTS_ORDERED_TREE_H
#define ZP_WEB_PARTS_ORDERED_TREE_H

#include "analysis/calls/tree.h"
#include "web/parts/part.h"

typedef struct {
    zp_tree tree;
    uint32_t *positions; /* of each node */
} zp_ordered_tree;

zp_ordered_tree zp_ordered_tree_build(const zp_selection *selection);
void zp_ordered_tree_free(zp_ordered_tree *ordered);

/* Adds the columns "functions" and "callers". */
void zp_part_add_tree(zp_part *part, const zp_ordered_tree *ordered);

#endif
