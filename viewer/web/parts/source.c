/* The user's source lines, each with its own cost (libraries included, as in "Your lines") and its
 * cost with the user's functions that it calls. A line is listed if it has a text or a frame. */
#include <stdlib.h>

#include "web/parts/parts.h"

static const struct {
    zp_metric metric;
    const char *own, *total;
} shown[] = {
    {ZP_METRIC_TIME, "self time", "total time"},
    {ZP_METRIC_WAIT, "self wait", "total wait"},
    {ZP_METRIC_ALLOCS, "self allocs", "total allocs"},
    {ZP_METRIC_ALLOC_BYTES, "self alloc-bytes", "total alloc-bytes"},
    {ZP_METRIC_COPIES, "self copies", "total copies"},
};

/* Line 0 of the list stands for all that is not the user's. */
typedef struct {
    const ecoprof *profile;
    zp_map numbers;
    zp_text_list paths;
    json_object *texts;
    zp_part_column *files, *lines;
} listing;

static uint32_t list_line(listing *list, ecoprof_string file, uint32_t line) {
    uint32_t *number = zp_map_at(&list->numbers, zp_key_pair(file, line));
    if (*number) return *number - 1;
    zp_column_push(list->files, zp_text_list_add(&list->paths, list->profile, file));
    zp_column_push(list->lines, line);
    zp_part_push_text(list->texts, ecoprof_find_source(list->profile, file, line));
    *number = list->lines->count;
    return *number - 1;
}

/* Returns each frame's line in the list, for free(). */
static uint32_t *list_lines(const zp_selection *mine, zp_part *part, size_t *count) {
    const ecoprof *profile = mine->profile;
    listing list = {.profile = profile};
    list.paths.array = zp_json_set_array(part->json, "paths");
    list.texts = zp_json_set_array(part->json, "texts");
    list.files = zp_part_add_column(part, "files");
    list.lines = zp_part_add_delta_column(part, "lines");
    list_line(&list, 0, 0);
    for (size_t id = 1; id < profile->source_lines.count; id++)
        list_line(&list, profile->source_lines.items[id].file,
                  profile->source_lines.items[id].line);
    uint32_t *of_frame = zp_allocate(profile->frames.count, sizeof *of_frame);
    for (size_t id = 1; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        if (frame->file && mine->is_own[frame->function])
            of_frame[id] = list_line(&list, frame->file, frame->line);
    }
    *count = list.lines->count;
    zp_map_free(&list.numbers);
    zp_map_free(&list.paths.numbers);
    return of_frame;
}

bool zp_part_source(const zp_part_request *request, zp_part *part) {
    const zp_selection *mine = zp_site_selection(request->site, request->at[ZP_AXIS_PROFILE], true);
    size_t count;
    uint32_t *of_frame = list_lines(mine, part, &count);
    zp_tree tree = zp_tree_build(mine, ZP_TREE_BY_LINE);
    for (size_t i = 0; i < ZP_COUNT_OF(shown); i++) {
        int64_t *costs = zp_sum_by(mine, shown[i].metric, &tree.groups);
        if (!costs) continue;
        int64_t *own = zp_allocate(count, sizeof *own);
        for (size_t node = 0; node < tree.nodes.count; node++)
            own[of_frame[tree.nodes.items[node].frame]] += costs[node];
        zp_tree_accumulate(&tree, costs);
        int64_t *totals = zp_tree_group_totals(&tree, costs, of_frame, count);
        zp_part_add_values(part, shown[i].own, own, count);
        zp_part_add_values(part, shown[i].total, totals, count);
        free(totals);
        free(own);
        free(costs);
    }
    zp_tree_free(&tree);
    free(of_frame);
    return true;
}
