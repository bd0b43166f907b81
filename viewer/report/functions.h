/* What the tables of functions share: each function's costs, and its cells in a row. */
#ifndef ZP_REPORT_FUNCTIONS_H
#define ZP_REPORT_FUNCTIONS_H

#include "analysis/calls/tree.h"
#include "analysis/costs/ranking.h"
#include "analysis/source/names.h"
#include "output/grid.h"

/* Each function's time with its callees, for free(), or NULL if time was not recorded. */
int64_t *zp_inclusive_time(const zp_selection *selection, const zp_tree *tree);

/* Settled names for the ranked functions. */
zp_names zp_function_names(const zp_selection *selection, zp_ranking functions);

/* Adds two cells: the function's name, and where it is defined. */
void zp_grid_function(zp_grid *grid, const zp_names *names, ecoprof_id id);

/* Adds a cell with the place of one of the profile's own frames. */
void zp_grid_place(zp_grid *grid, const ecoprof *profile, const ecoprof_frame *frame);

#endif
