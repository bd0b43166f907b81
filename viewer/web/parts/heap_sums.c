/* A heap snapshot by type and by holder, and what changed between two. The sums are kept, since
 * each needs the snapshot's dominators and takes part in many comparisons. */
#include <stdlib.h>

#include "analysis/heap/roots.h"
#include "analysis/source/names.h"
#include "report/heap_json.h"
#include "web/parts/parts.h"

#define MOST_ROOTS 1000

static zp_heap_sums sum_roots(zp_heap_view *view) {
    zp_root_sets top = zp_heap_rank_roots(view, MOST_ROOTS);
    zp_heap_sums sums = {0};
    for (size_t i = 0; i < top.count; i++)
        ZP_PUSH(&sums, (zp_heap_sum){zp_root_set_name(view, &top.items[i], true),
                                     .amount.bytes = top.items[i].retained_bytes});
    free(top.items);
    return sums;
}

static const zp_snapshot_sums *sums_of(zp_site *site, size_t profile, size_t snapshot) {
    for (size_t i = 0; i < site->snapshots.count; i++) {
        const zp_snapshot_sums *known = site->snapshots.items[i];
        if (known->profile == profile && known->snapshot == snapshot) return known;
    }
    zp_heap_view view = zp_heap_view_open(zp_site_selection(site, profile, false), snapshot);
    view.omits_runtime = view.omits_leaks = true;
    zp_snapshot_sums *sums = zp_allocate(1, sizeof *sums);
    *sums = (zp_snapshot_sums){profile,
                               snapshot,
                               zp_heap_sum_types(&view),
                               .holders = zp_heap_sum_holders(&view),
                               .pairs = zp_heap_sum_pairs(&view),
                               .roots = sum_roots(&view)};
    zp_heap_sum_states(&view, sums->states);
    zp_heap_view_close(&view);
    ZP_PUSH(&site->snapshots, sums);
    return sums;
}

void zp_snapshot_sums_free(zp_snapshot_sums *sums) {
    zp_heap_sums_free(&sums->types);
    zp_heap_sums_free(&sums->holders);
    zp_heap_sums_free(&sums->pairs);
    zp_heap_sums_free(&sums->roots);
    free(sums);
}

static void describe_sums(const zp_heap_sums *sums, json_object *rows) {
    for (size_t i = 0; i < sums->count; i++) {
        json_object *row = zp_json_add_row(rows);
        char *brief = zp_name_shorten(sums->items[i].name, 1);
        zp_json_set_text(row, "name", sums->items[i].name);
        zp_json_set_text(row, "brief", brief);
        zp_json_set_heap_amount(row, sums->items[i].amount);
        zp_json_set_number(row, "retained", sums->items[i].retained_bytes);
        free(brief);
    }
}

bool zp_part_heap_sums(const zp_part_request *request, zp_part *part) {
    const size_t *at = request->at;
    const zp_snapshot_sums *sums =
        sums_of(request->site, at[ZP_AXIS_PROFILE], at[ZP_AXIS_SNAPSHOT]);
    describe_sums(&sums->types, zp_json_set_array(part->json, "types"));
    describe_sums(&sums->holders, zp_json_set_array(part->json, "holders"));
    describe_sums(&sums->pairs, zp_json_set_array(part->json, "pairs"));
    describe_sums(&sums->roots, zp_json_set_array(part->json, "roots"));
    json_object *states = zp_json_set_array(part->json, "states");
    for (size_t i = 0; i < ECOPROF_STATE_COUNT; i++)
        zp_json_set_heap_amount(zp_json_add_row(states), sums->states[i]);
    return true;
}

static void describe_growth(const zp_heap_sums *before, const zp_heap_sums *after,
                            json_object *rows) {
    zp_heap_sums growth = zp_heap_growth(before, after);
    describe_sums(&growth, rows);
    zp_heap_sums_free(&growth);
}

bool zp_part_heap_growth(const zp_part_request *request, zp_part *part) {
    const size_t *at = request->at;
    const zp_snapshot_sums *before =
        sums_of(request->site, at[ZP_AXIS_BASE], at[ZP_AXIS_BASE_SNAPSHOT]);
    const zp_snapshot_sums *after =
        sums_of(request->site, at[ZP_AXIS_PROFILE], at[ZP_AXIS_SNAPSHOT]);
    if (before == after) return false;
    describe_growth(&before->types, &after->types, zp_json_set_array(part->json, "types"));
    describe_growth(&before->holders, &after->holders, zp_json_set_array(part->json, "holders"));
    describe_growth(&before->pairs, &after->pairs, zp_json_set_array(part->json, "pairs"));
    return true;
}
