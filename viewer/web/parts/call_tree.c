/* The call tree and its costs. The tree is sent once, in depth-first order. A metric is sent as the
 * rows of its table, each with its node, so that the page can show one thread or one route without
 * a server to ask. */
#include <stdlib.h>
#include <string.h>

#include "analysis/names.h"
#include "web/parts/parts.h"

static void add_places(const ecoprof *profile, zp_part *part) {
    json_object *paths = zp_json_set_array(part->json, "paths");
    zp_part_column *path = zp_part_add_column(part, "path");
    zp_part_column *line = zp_part_add_column(part, "line");
    zp_map numbers = {0};
    for (ecoprof_id id = 0; id < profile->functions.count; id++) {
        const ecoprof_function *function = &profile->functions.items[id];
        ecoprof_string file = function->file;
        if (!file) file = profile->modules.items[function->module].path;
        uint32_t *number = zp_map_at(&numbers, file);
        if (!*number) {
            zp_part_push_text(paths, ecoprof_text(profile, file));
            *number = json_object_array_length(paths);
        }
        zp_column_push(path, *number - 1);
        zp_column_push(line, function->file ? function->line : 0);
    }
    zp_map_free(&numbers);
}

/* Three names for each function, each longer than the last, and empty if it is the same. */
bool zp_part_names(const zp_part_request *request, zp_part *part) {
    const ecoprof *profile = request->profile;
    bool is_full = request->site->content.filters.full_names;
    zp_names names = {.profile = profile, .full = is_full, .tell_overloads = true};
    for (ecoprof_id id = 0; id < profile->functions.count; id++) zp_names_add(&names, id);
    zp_names_settle(&names);

    json_object *briefs = zp_json_set_array(part->json, "brief");
    json_object *distincts = zp_json_set_array(part->json, "distinct");
    json_object *fulls = zp_json_set_array(part->json, "full");
    zp_part_column *flags = zp_part_add_column(part, "flags");
    for (ecoprof_id id = 0; id < profile->functions.count; id++) {
        const char *distinct = zp_names_get(&names, id),
                   *full = zp_function_name(profile, id, true);
        char *brief = is_full ? zp_format("%s", full)
                              : zp_name_shorten(zp_function_name(profile, id, false), 0);
        zp_part_push_text(distincts, strcmp(distinct, brief) != 0 ? distinct : "");
        zp_part_push_text(fulls, strcmp(full, distinct) != 0 ? full : "");
        zp_part_take_text(briefs, brief);
        zp_column_push(flags, profile->functions.items[id].flags);
    }
    zp_names_free(&names);
    add_places(profile, part);
    return true;
}

bool zp_part_tree(const zp_part_request *request, zp_part *part) {
    const zp_scope *scope = zp_request_scope(request);
    const zp_tree *tree = &scope->tree;
    struct {
        ecoprof_id function;
        uint32_t parent;
    } *placed = zp_allocate(tree->nodes.count, sizeof *placed);
    for (size_t node = 1; node < tree->nodes.count; node++) {
        placed[scope->positions[node]].function = zp_node_frame(tree, node)->function;
        placed[scope->positions[node]].parent = scope->positions[tree->nodes.items[node].parent];
    }
    zp_part_column *functions = zp_part_add_column(part, "functions");
    zp_part_column *parents = zp_part_add_delta_column(part, "parents");
    for (size_t position = 0; position < tree->nodes.count; position++) {
        zp_column_push(functions, placed[position].function);
        zp_column_push(parents, placed[position].parent);
    }
    free(placed);
    return true;
}

bool zp_part_rows(const zp_part_request *request, zp_part *part) {
    zp_metric metric = request->at[ZP_AXIS_METRIC];
    if (!zp_metric_is_offered(request->profile, metric) ||
        zp_metric_with_same_rows(request->profile, metric) != metric)
        return false;
    const zp_scope *scope = zp_request_scope(request);
    zp_metric_rows rows = zp_metric_rows_in(request->profile, metric);
    zp_part_column *nodes = zp_part_add_delta_column(part, "nodes");
    zp_part_column *threads = zp_part_add_column(part, "threads");
    zp_part_column *routes = zp_part_add_column(part, "routes");
    for (size_t row = 0; row < rows.row_count; row++) {
        if (!zp_selection_keeps(&scope->selection, &rows, row)) continue;
        zp_column_push(nodes, scope->positions[scope->tree.groups.of_stack[rows.stacks[row]]]);
        if (rows.threads) zp_column_push(threads, rows.threads[row]);
        if (rows.routes) zp_column_push(routes, rows.routes[row]);
    }
    return true;
}

bool zp_part_amounts(const zp_part_request *request, zp_part *part) {
    zp_metric metric = request->at[ZP_AXIS_METRIC];
    if (!zp_metric_is_offered(request->profile, metric)) return false;
    const zp_selection *selection =
        zp_site_selection(request->site, request->at[ZP_AXIS_PROFILE], false);
    zp_metric_rows rows = zp_metric_rows_in(request->profile, metric);
    zp_part_column *amounts = zp_part_add_column(part, "amounts");
    for (size_t row = 0; row < rows.row_count; row++)
        if (zp_selection_keeps(selection, &rows, row)) zp_column_push(amounts, rows.amounts[row]);
    return true;
}

/* Each function's own cost, and its cost with callees. */
bool zp_part_totals(const zp_part_request *request, zp_part *part) {
    zp_metric metric = request->at[ZP_AXIS_METRIC];
    if (!zp_metric_is_offered(request->profile, metric)) return false;
    const zp_scope *scope = zp_request_scope(request);
    size_t count = request->profile->functions.count;
    int64_t *costs = zp_sum_by(&scope->selection, metric, &scope->tree.groups);
    int64_t *own = zp_allocate(count, sizeof *own);
    for (size_t node = 0; node < scope->tree.nodes.count; node++)
        own[zp_node_frame(&scope->tree, node)->function] += costs[node];
    zp_tree_accumulate(&scope->tree, costs);
    int64_t *totals = zp_tree_function_totals(&scope->tree, costs);
    zp_part_add_values(part, "self", own, count);
    zp_part_add_values(part, "total", totals, count);
    free(totals);
    free(own);
    free(costs);
    return true;
}
