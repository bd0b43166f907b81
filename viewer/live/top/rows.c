/* One function for each kind of place. Each sums a survey's nodes by some grouping, and lists the
 * top groups. */
#include "live/top/rows.h"

#include <stdlib.h>

#include "analysis/calls/lines.h"
#include "analysis/memory/types.h"
#include "containers/map.h"
#include "live/top/survey.h"
#include "report/paths.h"

static zp_names names_of(const zp_survey *survey) {
    return (zp_names){.profile = survey->profile,
                      .full = survey->query->filters.full_names,
                      .tell_overloads = true};
}

static ecoprof_id function_of(const zp_survey *survey, uint32_t node) {
    return zp_node_frame(&survey->tree, node)->function;
}

static zp_top_place place_of_function(const zp_survey *survey, ecoprof_id function) {
    return (zp_top_place){ZP_TOP_FUNCTION, zp_key_of_function(survey->profile, function)};
}

static void add_functions(zp_survey *survey, zp_top_sums *sums, const char *role) {
    zp_ranking top = zp_survey_rank(survey, sums);
    zp_names names = names_of(survey);
    for (size_t i = 0; i < top.count; i++) zp_names_add(&names, top.ids[i]);
    zp_names_settle(&names);
    for (size_t i = 0; i < top.count; i++) {
        ecoprof_id id = top.ids[i];
        const ecoprof_function *function = &survey->profile->functions.items[id];
        zp_top_place place = place_of_function(survey, id);
        zp_top_row row = {.key = zp_key_joined(place.key, zp_hash_text(role ? role : "")),
                          .opens = place,
                          .role = role,
                          .name = zp_format("%s", zp_names_get(&names, id)),
                          .where = zp_place(survey->profile, id, function->file, function->line)};
        zp_survey_add(survey, row, sums, id);
    }
    zp_names_free(&names);
    free(top.ids);
    zp_top_sums_free(sums);
}

static void list_functions(zp_survey *survey) {
    uint32_t *functions = zp_allocate(survey->nodes.count, sizeof *functions);
    for (uint32_t node = 1; node < survey->nodes.count; node++)
        functions[node] = function_of(survey, node);
    zp_top_sums sums = zp_survey_sum(survey, functions, survey->profile->functions.count);
    free(functions);
    zp_tree_accumulate(&survey->tree, survey->nodes.of[ZP_TOP_TOTAL]);
    free(sums.of[ZP_TOP_TOTAL]);
    sums.of[ZP_TOP_TOTAL] = zp_tree_function_totals(&survey->tree, survey->nodes.of[ZP_TOP_TOTAL]);
    add_functions(survey, &sums, NULL);
}

static void add_frame(zp_survey *survey, zp_top_row row, const ecoprof_frame *frame,
                      const zp_top_sums *sums, uint32_t id) {
    row.opens = place_of_function(survey, frame->function);
    row.subject = zp_name_shorten(zp_function_name(survey->profile, frame->function, false), 0);
    row.where = zp_place(survey->profile, frame->function, frame->file, frame->line);
    zp_survey_add(survey, row, sums, id);
}

static void add_lines(zp_survey *survey, zp_top_sums *sums) {
    const ecoprof *profile = survey->profile;
    zp_ranking top = zp_survey_rank(survey, sums);
    for (size_t i = 0; i < top.count; i++) {
        const ecoprof_frame *frame = &profile->frames.items[top.ids[i]];
        zp_top_row row = {.key = zp_key_of_frame(profile, frame),
                          .role = "line",
                          .name = zp_frame_code(profile, frame)};
        add_frame(survey, row, frame, sums, top.ids[i]);
    }
    free(top.ids);
    zp_top_sums_free(sums);
}

/* With recursion a cost goes to the innermost line and callee and to the outermost caller, so each
 * of the three lists counts it once. */
static void list_function(zp_survey *survey) {
    const ecoprof *profile = survey->profile;
    ecoprof_id wanted = 1;
    while (wanted < profile->functions.count &&
           zp_key_of_function(profile, wanted) != survey->query->place.key)
        wanted++;
    ecoprof_id *alike = zp_frames_alike(profile, ZP_TREE_BY_LINE);
    size_t count = survey->nodes.count;
    uint32_t *lines = zp_allocate(3 * count, sizeof *lines);
    uint32_t *callers = lines + count, *callees = callers + count;
    for (uint32_t node = 1; node < count; node++) {
        zp_node here = survey->tree.nodes.items[node];
        bool is_wanted = function_of(survey, node) == wanted, is_below = lines[here.parent];
        lines[node] = is_wanted ? alike[here.frame] : lines[here.parent];
        callers[node] =
            is_wanted && !is_below ? function_of(survey, here.parent) : callers[here.parent];
        if (is_below && !is_wanted)
            callees[node] = callees[here.parent] ?: function_of(survey, node);
    }
    zp_top_sums sums = zp_survey_sum(survey, lines, profile->frames.count);
    add_lines(survey, &sums);
    sums = zp_survey_sum(survey, callers, profile->functions.count);
    add_functions(survey, &sums, "caller");
    sums = zp_survey_sum(survey, callees, profile->functions.count);
    add_functions(survey, &sums, "callee");
    free(lines);
    free(alike);
}

static uint64_t *keys_of_paths(const zp_survey *survey) {
    const ecoprof *profile = survey->profile;
    uint64_t *frames = zp_allocate(profile->frames.count, sizeof *frames);
    for (size_t id = 1; id < profile->frames.count; id++)
        frames[id] = zp_key_of_frame(profile, &profile->frames.items[id]);
    uint64_t *keys = zp_allocate(survey->nodes.count, sizeof *keys);
    const zp_node *nodes = survey->tree.nodes.items;
    for (size_t node = 1; node < survey->nodes.count; node++)
        keys[node] = zp_key_joined(keys[nodes[node].parent], frames[nodes[node].frame]);
    free(frames);
    return keys;
}

static void list_paths(zp_survey *survey) {
    zp_ranking top = zp_survey_rank(survey, &survey->nodes);
    zp_names names = zp_path_names(&survey->tree, top, &survey->query->filters);
    uint64_t *keys = keys_of_paths(survey);
    for (size_t i = 0; i < top.count; i++) {
        uint32_t node = top.ids[i];
        zp_top_row row = {.key = keys[node],
                          .opens = {ZP_TOP_PATH, keys[node]},
                          .name = zp_path_text(&survey->tree, node, &names)};
        zp_survey_add(survey, row, &survey->nodes, node);
    }
    free(keys);
    zp_names_free(&names);
    free(top.ids);
}

/* Each frame shows all that is allocated through it. */
static void list_path(zp_survey *survey) {
    uint64_t *keys = keys_of_paths(survey);
    uint32_t node = survey->nodes.count - 1;
    while (node && keys[node] != survey->query->place.key) node--;
    for (size_t i = 0; i < ZP_TOP_AMOUNT_COUNT; i++)
        zp_tree_accumulate(&survey->tree, survey->nodes.of[i]);
    zp_names names = zp_path_names(&survey->tree, (zp_ranking){&node, 1}, &survey->query->filters);
    for (; node && survey->rows.count < survey->query->row_limit;
         node = survey->tree.nodes.items[node].parent) {
        const ecoprof_frame *frame = zp_node_frame(&survey->tree, node);
        char *clause = zp_frame_clause(survey->profile, frame);
        zp_top_row row = {.key = keys[node],
                          .name = zp_format("%s%s%s", zp_names_get(&names, frame->function),
                                            clause ? ":  " : "", clause ? clause : "")};
        add_frame(survey, row, frame, &survey->nodes, node);
        free(clause);
    }
    zp_names_free(&names);
    free(keys);
}

static zp_top_row row_of_type(const zp_survey *survey, const zp_type_group *group) {
    bool is_full = survey->query->filters.full_names;
    const char *name = group->type ? ecoprof_text(survey->profile, group->type)
                                   : zp_function_name(survey->profile, group->function, is_full);
    char *brief = zp_name_shorten(name, is_full ? UINT32_MAX : group->type != 0);
    zp_top_row row = {.opens = group->type ? (zp_top_place){ZP_TOP_TYPE, zp_hash_text(name)}
                                           : place_of_function(survey, group->function),
                      .name = zp_format(group->type ? "%s" : "(untyped, from %s)", brief)};
    row.key = row.opens.key;
    row.subject = brief;
    return row;
}

static void list_types(zp_survey *survey) {
    zp_types types = zp_types_find(&survey->selection, false, 1);
    zp_top_sums sums = zp_top_sums_new(types.groups.count);
    for (size_t id = 0; id < sums.count; id++) {
        const int64_t *amounts = types.groups.items[id].amounts;
        sums.of[ZP_TOP_ALLOCS][id] = amounts[ZP_TYPE_ALLOCS];
        sums.of[ZP_TOP_BYTES][id] = amounts[ZP_TYPE_BYTES];
        sums.of[ZP_TOP_LIVE][id] = amounts[ZP_TYPE_LIVE_BYTES];
    }
    zp_ranking top = zp_survey_rank(survey, &sums);
    for (size_t i = 0; i < top.count; i++)
        zp_survey_add(survey, row_of_type(survey, &types.groups.items[top.ids[i]]), &sums,
                      top.ids[i]);
    free(top.ids);
    zp_top_sums_free(&sums);
    zp_types_free(&types);
}

static void add_thread(zp_survey *survey, const zp_top_sums *sums, ecoprof_id id) {
    const ecoprof_thread *thread = &survey->profile->threads.items[id];
    zp_top_row row = {.key = id,
                      .opens = {ZP_TOP_THREAD, id},
                      .name = zp_format("%s", ecoprof_text(survey->profile, thread->name)),
                      .where = thread->thread_count > 1
                                   ? zp_format("%u threads", thread->thread_count)
                                   : zp_format("tid %u", thread->tid)};
    zp_survey_add(survey, row, sums, id);
}

static void list_threads(zp_survey *survey) {
    const zp_selection *selection = &survey->selection;
    zp_top_sums sums = {.count = survey->profile->threads.count};
    for (size_t i = 0; i < ZP_TOP_AMOUNT_COUNT; i++)
        sums.of[i] =
            zp_sum_by_key(selection, zp_top_metrics[i], "thread", ECOPROF_THREAD, sums.count)
                ?: zp_allocate(sums.count, sizeof(int64_t));
    zp_ranking top = zp_survey_rank(survey, &sums);
    bool *is_listed = zp_allocate(sums.count, sizeof *is_listed);
    for (size_t i = 0; i < top.count; i++) {
        is_listed[top.ids[i]] = true;
        add_thread(survey, &sums, top.ids[i]);
    }
    for (ecoprof_id id = 1; id < sums.count && survey->rows.count < survey->query->row_limit; id++)
        if (!is_listed[id] && (!selection->threads || selection->threads[id]))
            add_thread(survey, &sums, id);
    free(is_listed);
    free(top.ids);
    zp_top_sums_free(&sums);
}

zp_top_rows zp_top_rows_find(const ecoprof *profile, const zp_top_query *query) {
    static void (*const listers[ZP_TOP_KIND_COUNT])(zp_survey *) = {
        [ZP_TOP_FUNCTIONS] = list_functions, [ZP_TOP_PATHS] = list_paths,
        [ZP_TOP_TYPES] = list_types,         [ZP_TOP_THREADS] = list_threads,
        [ZP_TOP_FUNCTION] = list_function,   [ZP_TOP_PATH] = list_path,
        [ZP_TOP_TYPE] = list_paths,          [ZP_TOP_THREAD] = list_functions,
    };
    zp_survey survey = zp_survey_start(profile, query);
    listers[query->place.kind](&survey);
    zp_survey_end(&survey);
    return survey.rows;
}

void zp_top_rows_free(zp_top_rows *rows) {
    for (size_t i = 0; i < rows->count; i++) {
        free(rows->items[i].name);
        free(rows->items[i].where);
        free(rows->items[i].subject);
    }
    free(rows->items);
    *rows = (zp_top_rows){0};
}
