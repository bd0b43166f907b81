/* Pieces of the tables that have a row for each function. */
#include "report/functions.h"

#include <stdlib.h>

#include "analysis/calls/lines.h"
#include "analysis/costs/ownership.h"

int64_t *zp_inclusive_time(const zp_selection *selection, const zp_tree *tree) {
    int64_t *costs = zp_sum_by(selection, ZP_METRIC_TIME, &tree->groups);
    if (!costs) return NULL;
    zp_tree_accumulate(tree, costs);
    int64_t *totals = zp_tree_function_totals(tree, costs);
    free(costs);
    return totals;
}

zp_names zp_function_names(const zp_selection *selection, zp_ranking functions) {
    zp_names names = {
        .profile = selection->profile,
        .full = selection->filters.full_names,
        .tell_overloads = true,
    };
    for (size_t i = 0; i < functions.count; i++) zp_names_add(&names, functions.ids[i]);
    zp_names_settle(&names);
    return names;
}

void zp_grid_function(zp_grid *grid, const zp_names *names, ecoprof_id id) {
    const ecoprof_function *function = &names->profile->functions.items[id];
    zp_grid_text(grid, zp_names_get(names, id));
    zp_grid_link(grid, (zp_link){ZP_LINK_FUNCTION, id, .metric = ZP_METRIC_TIME});
    if (zp_function_is_nameless(names->profile, id)) {
        zp_grid_text(grid, NULL); /* its name is its place */
        return;
    }
    zp_grid_take(grid, zp_place(names->profile, id, function->file, function->line));
    zp_grid_link(grid, (zp_link){ZP_LINK_PLACE, .function = id});
}

void zp_grid_place(zp_grid *grid, const ecoprof *profile, const ecoprof_frame *frame) {
    zp_grid_take(grid, zp_place(profile, frame->function, frame->file, frame->line));
    zp_grid_link(grid,
                 (zp_link){ZP_LINK_PLACE, frame->function, .frame = frame - profile->frames.items});
}
