/* Showing the paths of a call tree's nodes, as one line each or as whole stacks. */
#ifndef ZP_REPORT_PATHS_H
#define ZP_REPORT_PATHS_H

#include "analysis/calls/tree.h"
#include "analysis/costs/ranking.h"
#include "analysis/source/names.h"
#include "output/json.h"
#include "output/page.h"

/* Settled names for every function on the paths of the ranked nodes. */
zp_names zp_path_names(const zp_tree *tree, zp_ranking nodes, const zp_filters *filters);

/* "main > parse ×3 > token", for free(). In a tree by line, each name has its line: "main:12". */
char *zp_path_text(const zp_tree *tree, uint32_t node, const zp_names *names);

/* Adds a cell with that text. `metric` is the one that the path is listed for. */
void zp_grid_path(zp_grid *grid, const zp_tree *tree, uint32_t node, const zp_names *names,
                  zp_metric metric);

/* One frame a line, innermost first, each with its place. The tree is by line. */
void zp_path_print_stack(const zp_tree *tree, uint32_t node, const zp_names *names, zp_page *page);

/* Sets "stack" to [{function, file, line}], innermost first. The tree is by line. */
void zp_path_describe(const zp_tree *tree, uint32_t node, bool full_names, json_object *row);

#endif
