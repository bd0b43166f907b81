/* The place that each row of the profile is charged to, so that the page can sum a range of the run
 * by line. A place is a clause as in "Your lines", or a line that calls. Rows are numbered as in
 * the part "amounts". */
#include <stdlib.h>

#include "analysis/calls/lines.h"
#include "analysis/history/history.h"
#include "analysis/memory/copies.h"
#include "analysis/memory/runtime_blocks.h"
#include "web/parts/parts.h"

/* One for each table. Its column of places has the table's name. */
static const zp_metric placed[] = {ZP_METRIC_CPU, ZP_METRIC_ALLOCS, ZP_METRIC_WAIT,
                                   ZP_METRIC_COPIES, ZP_METRIC_MAPPED_BYTES};

typedef struct {
    const zp_selection *mine;
    zp_part *part;
    zp_groups clauses;
    uint32_t *numbers; /* for each frame, 1 + its place */
    zp_text_list paths;
    json_object *codes;
    zp_part_column *owners, *files, *lines, *keys;
} place_list;

/* Only a place that has a cost of its own needs its code, so those are listed first. */
static uint32_t place_of(place_list *list, ecoprof_id id, bool has_cost) {
    if (list->numbers[id]) return list->numbers[id] - 1;
    const ecoprof *profile = list->mine->profile;
    const ecoprof_frame *frame = &profile->frames.items[id];
    zp_column_push(list->owners, frame->function);
    zp_column_push(list->files, zp_text_list_add(&list->paths, profile, frame->file));
    zp_column_push(list->lines, frame->line);
    zp_column_push(list->keys, has_cost && id ? zp_clause_key(profile, frame) : 0);
    if (has_cost) zp_part_take_text(list->codes, id ? zp_frame_code(profile, frame) : NULL);
    return (list->numbers[id] = (uint32_t)list->owners->count) - 1;
}

static void add_rows(place_list *list, zp_metric metric) {
    zp_metric_rows rows = zp_selection_rows(list->mine, metric);
    zp_part_column *places = zp_part_add_column(list->part, zp_metrics[metric].table);
    for (size_t row = 0; row < rows.row_count; row++)
        if (zp_selection_keeps(list->mine, &rows, row))
            zp_column_push(places, place_of(list, list->clauses.of_stack[rows.stacks[row]], true));
}

static void add_copy_sites(place_list *list) {
    static const char *const kinds[] = {[ZP_COPY_KIND_BYTEWISE] = "bytewise",
                                        [ZP_COPY_KIND_CONSTRUCTOR] = "constructor",
                                        [ZP_COPY_KIND_NESTED] = "nested"};
    zp_copies copies = zp_copies_find(list->mine, &list->clauses);
    json_object *sites = zp_json_set_array(list->part->json, "copySites");
    for (size_t id = 0; id < copies.places.count; id++) {
        const zp_copy_place *place = &copies.places.items[id];
        json_object *site = zp_json_add_row(sites);
        char *type = zp_copy_type_name(list->mine, place);
        zp_json_set_number(site, "place", place_of(list, place->clause, true));
        zp_json_set_text(site, "kind", kinds[place->kind]);
        zp_json_set_text(site, "type", place->is_allocators ? "(by the allocator)" : type);
        zp_json_set_flag(site, "isEstimate", place->is_estimate);
        free(type);
    }
    zp_metric_rows rows = zp_selection_rows(list->mine, ZP_METRIC_COPIES);
    zp_part_column *of_row = zp_part_add_column(list->part, "sitesOfCopies");
    for (size_t row = 0; row < rows.row_count; row++)
        if (zp_selection_keeps(list->mine, &rows, row)) zp_column_push(of_row, copies.of_row[row]);
    zp_copies_free(&copies);
}

static void add_wait_kinds(const zp_selection *mine, zp_part *part) {
    zp_metric_rows rows = zp_selection_rows(mine, ZP_METRIC_WAIT);
    const int64_t *names = ecoprof_find_column(rows.table, "kind", ECOPROF_STRING);
    zp_text_list kinds = {.array = zp_json_set_array(part->json, "waitKinds")};
    zp_part_column *of_row = zp_part_add_column(part, "kindsOfWaits");
    for (size_t row = 0; row < rows.row_count; row++)
        if (zp_selection_keeps(mine, &rows, row))
            zp_column_push(of_row, zp_text_list_add(&kinds, mine->profile, names ? names[row] : 0));
    zp_map_free(&kinds.numbers);
}

static void add_runtime_rows(const zp_selection *mine, zp_part *part) {
    zp_selection own_blocks = zp_select_without_runtime_blocks(mine);
    zp_metric_rows rows = zp_selection_rows(mine, ZP_METRIC_ALLOCS);
    zp_part_column *listed = zp_part_add_delta_column(part, "runtimeRows");
    for (size_t row = 0, number = 0; row < rows.row_count; row++) {
        if (!zp_selection_keeps(mine, &rows, row)) continue;
        if (!zp_selection_keeps(&own_blocks, &rows, row)) zp_column_push(listed, (int64_t)number);
        number++;
    }
    free(own_blocks.marks);
}

/* The call tree by line, as in the part "tree" but with places for functions. It has only the nodes
 * that a sample passes through, and `nodes` has each sample's. */
static void add_sampled_tree(place_list *list) {
    zp_tree tree = zp_tree_build(list->mine, ZP_TREE_BY_LINE);
    zp_metric_rows rows = zp_selection_rows(list->mine, ZP_METRIC_CPU);
    uint32_t *numbers = zp_allocate(tree.nodes.count, sizeof *numbers);
    for (size_t row = 0; row < rows.row_count; row++)
        for (uint32_t node = tree.groups.of_stack[rows.stacks[row]]; node && !numbers[node];
             node = tree.nodes.items[node].parent)
            numbers[node] = 1;
    uint32_t *positions = zp_tree_positions(&tree);
    uint32_t *in_order = zp_allocate(tree.nodes.count, sizeof *in_order);
    for (uint32_t node = 0; node < tree.nodes.count; node++) in_order[positions[node]] = node;

    zp_part_column *places = zp_part_add_column(list->part, "functions");
    zp_part_column *callers = zp_part_add_delta_column(list->part, "callers");
    for (const uint32_t *node = in_order; node < in_order + tree.nodes.count; node++) {
        if (*node && !numbers[*node]) continue;
        numbers[*node] = (uint32_t)places->count;
        zp_column_push(places, place_of(list, tree.nodes.items[*node].frame, false));
        zp_column_push(callers, numbers[tree.nodes.items[*node].parent]);
    }
    zp_part_column *nodes = zp_part_add_delta_column(list->part, "nodes");
    for (size_t row = 0; row < rows.row_count; row++)
        if (zp_selection_keeps(list->mine, &rows, row))
            zp_column_push(nodes, numbers[tree.groups.of_stack[rows.stacks[row]]]);
    free(in_order);
    free(positions);
    free(numbers);
    zp_tree_free(&tree);
}

bool zp_part_places(const zp_part_request *request, zp_part *part) {
    if (!zp_history_of(request->profile).count) return false;
    const zp_selection *mine = zp_site_selection(request->site, request->at[ZP_AXIS_PROFILE], true);
    place_list list = {mine, part, .clauses = zp_group_by_clause(mine)};
    list.numbers = zp_allocate(request->profile->frames.count, sizeof *list.numbers);
    list.paths.array = zp_json_set_array(part->json, "paths");
    list.codes = zp_json_set_array(part->json, "codes");
    list.owners = zp_part_add_column(part, "owners");
    list.files = zp_part_add_column(part, "files");
    list.lines = zp_part_add_column(part, "lines");
    list.keys = zp_part_add_column(part, "keys");
    place_of(&list, 0, true);
    for (size_t i = 0; i < ZP_COUNT_OF(placed); i++) add_rows(&list, placed[i]);
    add_copy_sites(&list);
    add_wait_kinds(mine, part);
    add_runtime_rows(mine, part);
    add_sampled_tree(&list);
    zp_map_free(&list.paths.numbers);
    free(list.numbers);
    free(list.clauses.of_stack);
    return true;
}
