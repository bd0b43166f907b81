/* The call tree and its costs. The tree is sent once, in depth-first order. A metric is sent as the
 * rows of its table, each with its node, so that the page can show one thread or one route without
 * a server to ask. */
#include <stdlib.h>

#include "web/parts/parts.h"

bool zp_part_tree(const zp_part_request *request, zp_part *part) {
    zp_part_add_tree(part, &zp_request_scope(request)->ordered);
    return true;
}

bool zp_part_rows(const zp_part_request *request, zp_part *part) {
    zp_metric metric = request->at[ZP_AXIS_METRIC];
    if (!zp_metric_is_offered(request->selection, metric) ||
        zp_metric_with_same_rows(request->selection, metric) != metric)
        return false;
    const zp_scope *scope = zp_request_scope(request);
    zp_metric_rows rows = zp_selection_rows(request->selection, metric);
    zp_part_column *nodes = zp_part_add_delta_column(part, "nodes");
    zp_part_column *threads = zp_part_add_column(part, "threads");
    zp_part_column *routes = zp_part_add_column(part, "routes");
    for (size_t row = 0; row < rows.row_count; row++) {
        if (!zp_selection_keeps(&scope->selection, &rows, row)) continue;
        zp_column_push(
            nodes, scope->ordered.positions[scope->ordered.tree.groups.of_stack[rows.stacks[row]]]);
        if (rows.threads) zp_column_push(threads, rows.threads[row]);
        if (rows.routes) zp_column_push(routes, rows.routes[row]);
    }
    return true;
}

bool zp_part_amounts(const zp_part_request *request, zp_part *part) {
    zp_metric metric = request->at[ZP_AXIS_METRIC];
    if (!zp_metric_is_offered(request->selection, metric)) return false;
    zp_metric_rows rows = zp_selection_rows(request->selection, metric);
    zp_part_column *amounts = zp_part_add_column(part, "amounts");
    for (size_t row = 0; row < rows.row_count; row++)
        if (zp_selection_keeps(request->selection, &rows, row))
            zp_column_push(amounts, rows.amounts[row]);
    return true;
}

/* Each function's own cost, and its cost with callees. */
bool zp_part_totals(const zp_part_request *request, zp_part *part) {
    zp_metric metric = request->at[ZP_AXIS_METRIC];
    if (!zp_metric_is_offered(request->selection, metric)) return false;
    const zp_scope *scope = zp_request_scope(request);
    const zp_tree *tree = &scope->ordered.tree;
    size_t count = request->profile->functions.count;
    int64_t *costs = zp_sum_by(&scope->selection, metric, &tree->groups);
    int64_t *own = zp_allocate(count, sizeof *own);
    for (size_t node = 0; node < tree->nodes.count; node++)
        own[zp_node_frame(tree, node)->function] += costs[node];
    zp_tree_accumulate(tree, costs);
    int64_t *totals = zp_tree_function_totals(tree, costs);
    zp_part_add_values(part, "self", own, count);
    zp_part_add_values(part, "total", totals, count);
    free(totals);
    free(own);
    free(costs);
    return true;
}
