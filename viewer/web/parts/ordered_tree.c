/* In this order a node's parent is near that of the node before it, so few bytes say which. */
#include "web/parts/ordered_tree.h"

#include <stdlib.h>

zp_ordered_tree zp_ordered_tree_build(const zp_selection *selection) {
    zp_ordered_tree ordered = {.tree = zp_tree_build(selection, ZP_TREE_BY_FUNCTION)};
    ordered.positions = zp_tree_positions(&ordered.tree);
    return ordered;
}

void zp_ordered_tree_free(zp_ordered_tree *ordered) {
    zp_tree_free(&ordered->tree);
    free(ordered->positions);
}

void zp_part_add_tree(zp_part *part, const zp_ordered_tree *ordered) {
    const zp_tree *tree = &ordered->tree;
    struct {
        ecoprof_id function;
        uint32_t parent;
    } *placed = zp_allocate(tree->nodes.count, sizeof *placed);
    for (size_t node = 1; node < tree->nodes.count; node++) {
        placed[ordered->positions[node]].function = zp_node_frame(tree, node)->function;
        placed[ordered->positions[node]].parent =
            ordered->positions[tree->nodes.items[node].parent];
    }
    zp_part_column *functions = zp_part_add_column(part, "functions");
    zp_part_column *parents = zp_part_add_delta_column(part, "callers");
    for (size_t position = 0; position < tree->nodes.count; position++) {
        zp_column_push(functions, placed[position].function);
        zp_column_push(parents, placed[position].parent);
    }
    free(placed);
}
