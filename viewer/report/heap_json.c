#include "report/heap_json.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/heap/collections.h"
#include "analysis/heap/paths.h"
#include "analysis/heap/roots.h"
#include "report/heap_choice.h"
#include "report/paths.h"

#define NODE_ROWS 50 /* each holds a path and a whole stack */

typedef struct {
    const zp_report *report;
    zp_heap_view view;
    zp_tree tree;
    size_t node_rows, other_rows;
    bool is_whole;
} describer;

static void take_text(json_object *object, const char *key, char *text) {
    zp_json_set_text(object, key, text);
    free(text);
}

void zp_json_set_heap_amount(json_object *object, zp_heap_amount amount) {
    zp_json_set_number(object, "blocks", amount.blocks);
    zp_json_set_number(object, "bytes", amount.bytes);
}

static void describe_snapshot(const ecoprof *profile, const ecoprof_snapshot *snapshot,
                              json_object *object) {
    zp_json_set_number(object, "uid", snapshot->uid);
    zp_json_set_text(object, "title", ecoprof_text(profile, snapshot->title));
    zp_json_set_number(object, "time_us", (int64_t)(snapshot->time_ns / 1000));
    zp_json_set_number(object, "pause_us", (int64_t)(snapshot->pause_ns / 1000));
    zp_json_set_heap_amount(object, zp_snapshot_total(snapshot));
}

static const char *const state_keys[ECOPROF_STATE_COUNT] = {
    [ECOPROF_REACHABLE] = "reachable",    [ECOPROF_RUNTIME] = "runtime",
    [ECOPROF_LEAKED] = "leaked_directly", [ECOPROF_LEAKED_INDIRECTLY] = "leaked_indirectly",
    [ECOPROF_SUPPRESSED] = "suppressed",
};

static void describe_totals(const describer *self, json_object *heap) {
    zp_heap_amount amounts[ECOPROF_STATE_COUNT];
    zp_heap_sum_states(&self->view, amounts);
    for (int state = 0; state < ECOPROF_STATE_COUNT; state++)
        zp_json_set_heap_amount(zp_json_set_object(heap, state_keys[state]), amounts[state]);
}

static void set_origin(const describer *self, uint32_t id, json_object *row) {
    const zp_heap_origin *origin = &self->view.graph->origins.items[id];
    take_text(row, "type", zp_origin_name(&self->view, id, true));
    zp_path_describe(&self->tree, self->tree.groups.of_stack[origin->stack], self->is_whole, row);
}

static void describe_leaks(const describer *self, json_object *rows) {
    zp_leak_sites sites = zp_heap_sum_leaks(&self->view, &self->tree.groups);
    for (size_t i = 0; i < sites.count && i < self->other_rows; i++) {
        json_object *row = zp_json_add_row(rows);
        zp_json_set_heap_amount(zp_json_set_object(row, "direct"), sites.items[i].direct);
        zp_json_set_heap_amount(zp_json_set_object(row, "indirect"), sites.items[i].indirect);
        set_origin(self, sites.items[i].origin, row);
    }
    free(sites.items);
}

static void describe_sums(const describer *self, const zp_heap_sums *sums, bool has_retained,
                          json_object *rows) {
    for (size_t i = 0; i < sums->count && i < self->other_rows; i++) {
        json_object *row = zp_json_add_row(rows);
        zp_json_set_text(row, "name", sums->items[i].name);
        zp_json_set_heap_amount(row, sums->items[i].amount);
        if (has_retained) zp_json_set_number(row, "retained_bytes", sums->items[i].retained_bytes);
    }
}

static json_object *add_node(const ecoprof_node *node, int64_t retained_bytes, json_object *rows) {
    json_object *row = zp_json_add_row(rows);
    zp_json_set_number(row, "id", node->id);
    take_text(row, "address", zp_format("0x%" PRIx64, node->address));
    zp_json_set_text(row, "type", node->type);
    zp_json_set_number(row, "retained_bytes", retained_bytes);
    return row;
}

static void describe_roots(describer *self, json_object *rows) {
    zp_root_sets top = zp_heap_rank_roots(&self->view, self->node_rows);
    for (size_t i = 0; i < top.count; i++) {
        const zp_root_set *set = &top.items[i];
        ecoprof_node node;
        ecoprof_heap_node(self->view.heap, set->node, &node);
        json_object *row = add_node(&node, set->retained_bytes, rows);
        take_text(row, "name", zp_root_set_name(&self->view, set, true));
        json_object_object_add(row, "shared", json_object_new_boolean(set->count > 1));
    }
    free(top.items);
}

static void describe_nodes(describer *self, zp_heap_candidates candidates, json_object *rows) {
    zp_ranking top = zp_heap_rank(&self->view, candidates, self->node_rows);
    for (size_t i = 0; i < top.count; i++) {
        ecoprof_node node;
        ecoprof_heap_node(self->view.heap, top.ids[i], &node);
        json_object *row = add_node(&node, (int64_t)node.retained_bytes, rows);
        zp_json_set_number(row, "size", (int64_t)node.size_bytes);
        zp_json_set_text(row, "state", state_keys[node.state]);
        take_text(row, "held_by", zp_heap_path_text(&self->view, node.id, self->is_whole));
        set_origin(self, self->view.graph->nodes.items[node.id].origin, row);
    }
    free(top.ids);
}

static void describe_collections(describer *self, json_object *rows) {
    zp_collections found = zp_heap_collections(&self->view, self->node_rows);
    for (size_t i = 0; i < found.count; i++) {
        const zp_collection *one = &found.items[i];
        uint32_t origin = self->view.graph->nodes.items[one->node].origin;
        json_object *row = zp_json_add_row(rows);
        zp_json_set_number(row, "id", one->node);
        zp_json_set_text(row, "kind", one->kind);
        take_text(row, "type", zp_origin_name(&self->view, origin, true));
        zp_json_set_text(row, "container", ecoprof_text(self->view.profile, one->container));
        json_object_object_add(row, "elements", NULL);
        if (one->elements != ZP_UNKNOWN_LENGTH) zp_json_set_number(row, "elements", one->elements);
        if (one->capacity) zp_json_set_number(row, "capacity", one->capacity);
        zp_json_set_number(row, "retained_bytes", one->retained_bytes);
        take_text(row, "held_by", zp_heap_path_text(&self->view, one->node, self->is_whole));
    }
    free(found.items);
}

static void describe_types(describer *self, json_object *heap) {
    zp_heap_sums types = zp_heap_sum_types(&self->view);
    describe_sums(self, &types, true, zp_json_set_array(heap, "types"));
    zp_heap_change change;
    json_object_object_add(heap, "growth", NULL);
    if (zp_report_heap_change(self->report, &self->view, &types, &change)) {
        json_object *growth = zp_json_set_object(heap, "growth");
        zp_json_set_number(growth, "since", change.since->uid);
        zp_json_set_heap_amount(growth, change.total);
        describe_sums(self, &change.by_type, true, zp_json_set_array(growth, "by_type"));
        describe_sums(self, &change.by_holder, false, zp_json_set_array(growth, "by_holder"));
        zp_heap_sums_free(&change.by_type);
        zp_heap_sums_free(&change.by_holder);
    }
    zp_heap_sums_free(&types);
}

void zp_heap_describe(const zp_report *report, json_object *root) {
    const zp_report_options *options = report->options;
    describer self = {report, .node_rows = options->rows ? options->rows : NODE_ROWS,
                      .other_rows = zp_report_rows(report, 0),
                      .is_whole = options->filters.full_names};
    if (!zp_report_heap_open(report, &self.view)) return;
    self.tree = zp_tree_build(report->selection, ZP_TREE_BY_LINE);
    json_object *heap = zp_json_set_object(root, "heap");
    describe_snapshot(report->profile, self.view.snapshot, heap);
    describe_totals(&self, heap);
    zp_heap_depth depth = zp_heap_measure_depth(&self.view);
    zp_json_set_number(heap, "max_depth", (int64_t)depth.blocks);
    zp_json_set_number(heap, "nesting_levels", (int64_t)depth.levels);
    describe_leaks(&self, zp_json_set_array(heap, "leaks"));
    describe_roots(&self, zp_json_set_array(heap, "roots"));
    describe_nodes(&self, ZP_RANK_BLOCKS, zp_json_set_array(heap, "largest"));
    describe_nodes(&self, ZP_RANK_HOLDERS, zp_json_set_array(heap, "holders"));
    describe_collections(&self, zp_json_set_array(heap, "collections"));
    describe_types(&self, heap);
    json_object *snapshots = zp_json_set_array(heap, "snapshots");
    for (size_t i = 0; i < report->profile->snapshots.count; i++)
        describe_snapshot(report->profile, &report->profile->snapshots.items[i],
                          zp_json_add_row(snapshots));
    zp_tree_free(&self.tree);
    zp_heap_view_close(&self.view);
}
