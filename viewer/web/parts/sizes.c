/* The size class and the line of each row of the heap. The rows are numbered as in the part
 * "amounts", so the page sums them for any thread, route or range. */
#include <stdlib.h>

#include "analysis/calls/lines.h"
#include "analysis/memory/sizes.h"
#include "web/parts/parts.h"

static void add_line(json_object *lines, const zp_selection *mine, ecoprof_id clause) {
    const ecoprof *profile = mine->profile;
    const ecoprof_frame *frame = &profile->frames.items[clause];
    json_object *line = zp_json_add_row(lines);
    char *place = zp_place(profile, frame->function, frame->file, frame->line);
    char *code = zp_frame_code(profile, frame);
    zp_json_set_text(line, "place", place);
    zp_json_set_text(line, "code", code);
    if (ecoprof_find_source(profile, frame->file, frame->line))
        zp_json_set_place(line, profile, frame->file, frame->line);
    zp_json_set_number(line, "clause", zp_clause_key(profile, frame));
    free(code);
    free(place);
}

bool zp_part_sizes(const zp_part_request *request, zp_part *part) {
    const char *lack = zp_sizes_lack(request->profile);
    zp_json_set_text(part->json, "lack", lack);
    if (lack) return true;
    zp_filters filters = request->selection->filters;
    filters.mine = filters.past_wrappers = true;
    zp_selection mine = zp_select(request->profile, filters);
    zp_groups clauses = zp_group_by_clause(&mine);
    uint32_t *numbers = zp_allocate(clauses.count, sizeof *numbers), line_count = 0;
    uint8_t *classes = zp_size_classes_of_rows(request->profile);

    json_object *lines = zp_json_set_array(part->json, "lines");
    zp_part_column *line_of_row = zp_part_add_column(part, "lineOfRow");
    zp_part_column *class_of_row = zp_part_add_column(part, "classOfRow");
    zp_metric_rows rows = zp_selection_rows(&mine, ZP_METRIC_ALLOCS);
    for (size_t row = 0; row < rows.row_count; row++) {
        if (!zp_selection_keeps(request->selection, &rows, row)) continue;
        uint32_t clause = clauses.of_stack[rows.stacks[row]];
        if (!numbers[clause]) {
            numbers[clause] = ++line_count;
            add_line(lines, &mine, clause);
        }
        zp_column_push(line_of_row, numbers[clause] - 1);
        zp_column_push(class_of_row, classes[row] == ZP_UNKNOWN_SIZE ? -1 : classes[row]);
    }
    free(classes);
    free(numbers);
    free(clauses.of_stack);
    zp_selection_free(&mine);
    return true;
}
