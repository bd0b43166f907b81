/* The user's source lines, each with its own cost (libraries included, as in "Your lines") and its
 * time with the user's functions that it calls. A line is listed if it has a text or a frame. Where
 * several clauses of a line have a cost, each has a row too, as it has in "Your lines". */
#include <stdlib.h>

#include "analysis/calls/lines.h"
#include "analysis/memory/copies.h"
#include "analysis/source/names.h"
#include "web/parts/parts.h"

/* Time is always sampled here, since the time of a call belongs to no one line. */
static const zp_metric shown[] = {ZP_METRIC_CPU, ZP_METRIC_WAIT, ZP_METRIC_ALLOCS,
                                  ZP_METRIC_ALLOC_BYTES, ZP_METRIC_COPIES};
#define NOTABLE_COPIES ZP_COUNT_OF(shown)
#define COLUMN_COUNT (NOTABLE_COPIES + 1)

/* Line 0 of the list stands for all that is not the user's. */
typedef struct {
    const ecoprof *profile;
    zp_map numbers;
    zp_text_list paths;
    json_object *texts;
    zp_part_column *files, *lines, *clauses;
} listing;

static uint32_t add_row(listing *list, ecoprof_string file, uint32_t line, const char *text) {
    zp_column_push(list->files, zp_text_list_add(&list->paths, list->profile, file));
    zp_column_push(list->lines, line);
    zp_part_push_text(list->texts, text);
    return list->lines->count - 1;
}

static uint32_t list_line(listing *list, ecoprof_string file, uint32_t line) {
    uint32_t *number = zp_map_at(&list->numbers, zp_key_pair(file, line));
    if (!*number)
        *number = 1 + add_row(list, file, line, ecoprof_find_source(list->profile, file, line));
    return *number - 1;
}

/* Returns each frame's line in the list, for free(). */
static uint32_t *list_lines(listing *list, const zp_selection *mine) {
    const ecoprof *profile = mine->profile;
    list_line(list, 0, 0);
    for (size_t id = 1; id < profile->source_lines.count; id++)
        list_line(list, profile->source_lines.items[id].file, profile->source_lines.items[id].line);
    uint32_t *of_frame = zp_allocate(profile->frames.count, sizeof *of_frame);
    for (size_t id = 1; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        if (frame->file && mine->is_own[frame->function])
            of_frame[id] = list_line(list, frame->file, frame->line);
    }
    return of_frame;
}

/* Fills each column with a sum for each frame that stands for a clause, or NULL. */
static void sum_clauses(const zp_selection *mine, int64_t *costs[COLUMN_COUNT]) {
    zp_groups clauses = zp_group_by_clause(mine);
    for (size_t i = 0; i < ZP_COUNT_OF(shown); i++) costs[i] = zp_sum_by(mine, shown[i], &clauses);
    zp_copies copies = zp_copies_find(mine, &clauses);
    zp_notable_copies *notable = zp_copies_notable(&copies, clauses.count);
    costs[NOTABLE_COPIES] = zp_allocate(clauses.count, sizeof(int64_t));
    for (size_t id = 0; id < clauses.count; id++) costs[NOTABLE_COPIES][id] = notable[id].count;
    free(notable);
    zp_copies_free(&copies);
    free(clauses.of_stack);
}

static bool has_cost(int64_t *const costs[COLUMN_COUNT], size_t clause) {
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        if (costs[i] && costs[i][clause]) return true;
    return false;
}

/* Returns each clause's own row, or 0 if it needs none. For free(). */
static uint32_t *list_clauses(listing *list, const uint32_t *of_frame,
                              int64_t *const costs[COLUMN_COUNT]) {
    const ecoprof *profile = list->profile;
    uint32_t *counts = zp_allocate(list->lines->count, sizeof *counts);
    uint32_t *rows = zp_allocate(profile->frames.count, sizeof *rows);
    for (size_t id = 1; id < profile->frames.count; id++)
        counts[of_frame[id]] += has_cost(costs, id);
    for (size_t id = 1; id < profile->frames.count; id++) {
        if (!of_frame[id] || counts[of_frame[id]] < 2 || !has_cost(costs, id)) continue;
        const ecoprof_frame *frame = &profile->frames.items[id];
        /* Without the line's text, its parts are the functions that share it. */
        char *code = ecoprof_find_source(profile, frame->file, frame->line)
                         ? zp_frame_code(profile, frame)
                         : zp_format("in %s", zp_function_name(profile, frame->function, false));
        zp_column_push(list->clauses, zp_clause_key(profile, frame));
        rows[id] = add_row(list, frame->file, frame->line, code);
        free(code);
    }
    free(counts);
    return rows;
}

static void add_time_with_callees(const zp_selection *mine, const uint32_t *of_frame, size_t count,
                                  zp_part *part) {
    if (!zp_metric_is_recorded(mine->profile, ZP_METRIC_CPU)) return;
    zp_tree tree = zp_tree_build(mine, ZP_TREE_BY_LINE);
    int64_t *costs = zp_sum_by(mine, ZP_METRIC_CPU, &tree.groups);
    zp_tree_accumulate(&tree, costs);
    int64_t *totals = zp_tree_group_totals(&tree, costs, of_frame, count);
    zp_part_add_values(part, "withCallees", totals, count);
    free(totals);
    free(costs);
    zp_tree_free(&tree);
}

bool zp_part_source(const zp_part_request *request, zp_part *part) {
    const zp_selection *mine = zp_site_selection(request->site, request->at[ZP_AXIS_PROFILE], true);
    listing list = {.profile = request->profile};
    list.paths.array = zp_json_set_array(part->json, "paths");
    list.texts = zp_json_set_array(part->json, "texts");
    list.files = zp_part_add_column(part, "files");
    list.lines = zp_part_add_delta_column(part, "lines");
    list.clauses = zp_part_add_column(part, "clauses");
    uint32_t *of_frame = list_lines(&list, mine);
    zp_json_set_number(part->json, "firstClause", (int64_t)list.lines->count);
    int64_t *costs[COLUMN_COUNT];
    sum_clauses(mine, costs);
    uint32_t *clause_rows = list_clauses(&list, of_frame, costs);
    size_t count = list.lines->count;
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        if (!costs[i]) continue;
        int64_t *own = zp_allocate(count, sizeof *own);
        for (size_t id = 0; id < list.profile->frames.count; id++) {
            own[of_frame[id]] += costs[i][id];
            if (clause_rows[id]) own[clause_rows[id]] = costs[i][id];
        }
        zp_part_add_values(part, i == NOTABLE_COPIES ? "notableCopies" : zp_metrics[shown[i]].name,
                           own, count);
        free(own);
        free(costs[i]);
    }
    add_time_with_callees(mine, of_frame, count, part);
    free(clause_rows);
    free(of_frame);
    zp_map_free(&list.numbers);
    zp_map_free(&list.paths.numbers);
    return true;
}
