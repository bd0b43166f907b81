#include "live/top/survey.h"

#include <stdlib.h>
#include <string.h>

#include "containers/map.h"

const zp_metric zp_top_metrics[ZP_TOP_AMOUNT_COUNT] = {
    ZP_METRIC_CPU, ZP_METRIC_CPU, ZP_METRIC_ALLOCS, ZP_METRIC_ALLOC_BYTES, ZP_METRIC_LIVE_BYTES};

const char *const zp_top_amount_names[ZP_TOP_AMOUNT_COUNT] = {"cpu", "total", "allocs", "bytes",
                                                              "live"};

zp_top_amount zp_top_amount_named(const char *name) {
    zp_top_amount amount = ZP_TOP_LIVE;
    while (amount && strcmp(name, zp_top_amount_names[amount]) != 0) amount--;
    return amount;
}

bool zp_top_has_amount(zp_top_kind kind, zp_top_amount amount) {
    if (amount == ZP_TOP_TOTAL) return kind == ZP_TOP_FUNCTIONS || kind == ZP_TOP_THREAD;
    return amount != ZP_TOP_CPU || !(kind == ZP_TOP_PATHS || kind == ZP_TOP_PATH ||
                                     kind == ZP_TOP_TYPES || kind == ZP_TOP_TYPE);
}

uint64_t zp_key_joined(uint64_t first, uint64_t second) {
    return zp_hash_bytes((uint64_t[]){first, second}, 2 * sizeof first);
}

uint64_t zp_key_of_function(const ecoprof *profile, ecoprof_id id) {
    const ecoprof_function *function = &profile->functions.items[id];
    ecoprof_string name = function->full_name ? function->full_name : function->name;
    return zp_key_joined(zp_hash_text(ecoprof_text(profile, name)),
                         zp_hash_text(ecoprof_text(profile, function->file)) + function->line);
}

uint64_t zp_key_of_frame(const ecoprof *profile, const ecoprof_frame *frame) {
    return zp_key_joined(zp_key_of_function(profile, frame->function), frame->line);
}

zp_top_sums zp_top_sums_new(size_t count) {
    zp_top_sums sums = {.count = count};
    for (size_t i = 0; i < ZP_TOP_AMOUNT_COUNT; i++)
        sums.of[i] = zp_allocate(count, sizeof(int64_t));
    return sums;
}

void zp_top_sums_free(zp_top_sums *sums) {
    for (size_t i = 0; i < ZP_TOP_AMOUNT_COUNT; i++) free(sums->of[i]);
}

static ecoprof_string string_with_key(const ecoprof *profile, uint64_t key) {
    for (ecoprof_string id = 1; id < profile->strings.count; id++)
        if (zp_hash_text(ecoprof_text(profile, id)) == key) return id;
    return UINT32_MAX;
}

static void sum_nodes(zp_survey *survey) {
    zp_top_place place = survey->query->place;
    int64_t wanted = place.kind == ZP_TOP_TYPE ? string_with_key(survey->profile, place.key)
                                               : (int64_t)place.key;
    for (size_t i = 0; i < ZP_TOP_AMOUNT_COUNT; i++) {
        zp_metric_rows rows = zp_metric_rows_in(survey->profile, zp_top_metrics[i]);
        const int64_t *keys = place.kind == ZP_TOP_THREAD ? rows.threads : NULL;
        if (place.kind == ZP_TOP_TYPE)
            keys = ecoprof_find_column(rows.table, "type", ECOPROF_STRING);
        for (size_t row = 0; row < rows.row_count; row++)
            if ((!keys || keys[row] == wanted) &&
                zp_selection_keeps(&survey->selection, &rows, row))
                survey->nodes.of[i][survey->tree.groups.of_stack[rows.stacks[row]]] +=
                    rows.amounts[row];
    }
}

zp_survey zp_survey_start(const ecoprof *profile, const zp_top_query *query) {
    /* A line has no room for a library's frames. */
    zp_filters filters = query->filters;
    filters.mine |= !zp_top_has_amount(query->place.kind, ZP_TOP_CPU);
    filters.past_wrappers = filters.mine;
    zp_survey survey = {
        .profile = profile, .query = query, .selection = zp_select(profile, filters)};
    survey.tree = zp_tree_build(&survey.selection, ZP_TREE_BY_LINE);
    survey.nodes = zp_top_sums_new(survey.tree.nodes.count);
    sum_nodes(&survey);
    return survey;
}

void zp_survey_end(zp_survey *survey) {
    zp_top_sums_free(&survey->nodes);
    zp_tree_free(&survey->tree);
    zp_selection_free(&survey->selection);
}

zp_top_sums zp_survey_sum(const zp_survey *survey, const uint32_t *group_of_node, size_t count) {
    zp_top_sums sums = zp_top_sums_new(count);
    for (size_t i = 0; i < ZP_TOP_AMOUNT_COUNT; i++)
        for (size_t node = 0; node < survey->nodes.count; node++)
            if (group_of_node[node]) sums.of[i][group_of_node[node]] += survey->nodes.of[i][node];
    return sums;
}

/* Groups with none of the chosen amount come last, and are ordered by the next that they have. */
zp_ranking zp_survey_rank(const zp_survey *survey, const zp_top_sums *sums) {
    const zp_top_query *query = survey->query;
    zp_ranking all = {zp_allocate(sums->count, sizeof *all.ids), 0};
    int64_t *scores = zp_allocate(sums->count, sizeof *scores);
    bool *is_ranked = zp_allocate(sums->count, sizeof *is_ranked);
    for (size_t step = 0; step < ZP_TOP_AMOUNT_COUNT && all.count < query->row_limit; step++) {
        zp_top_amount amount = (query->order + step) % ZP_TOP_AMOUNT_COUNT;
        if (!zp_top_has_amount(query->place.kind, amount)) continue;
        for (size_t id = 0; id < sums->count; id++)
            scores[id] = is_ranked[id] ? 0 : sums->of[amount][id];
        zp_ranking part = zp_rank(scores, sums->count, query->row_limit - all.count);
        for (size_t i = 0; i < part.count; i++)
            is_ranked[all.ids[all.count++] = part.ids[i]] = true;
        free(part.ids);
    }
    free(is_ranked);
    free(scores);
    return all;
}

void zp_survey_add(zp_survey *survey, zp_top_row row, const zp_top_sums *sums, uint32_t id) {
    for (size_t i = 0; i < ZP_TOP_AMOUNT_COUNT; i++) row.amounts[i] = sums->of[i][id];
    ZP_PUSH(&survey->rows, row);
}
