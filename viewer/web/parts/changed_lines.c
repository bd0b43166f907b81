/* The lines whose cost changed between two profiles, as zprof diff finds them, each with its place
 * in both sources. */
#include <stdlib.h>

#include "analysis/combine/changes.h"
#include "web/parts/parts.h"

#define MOST_FOR_A_METRIC 500

static int64_t real_change(zp_changes *changes, zp_metric metric, ecoprof_id line) {
    zp_change change = zp_change_of(changes, metric, line);
    return zp_change_is_noise(change) ? 0 : change.after - change.before;
}

/* For each line of the joint profile, a frame that the earlier run had on it. Free the map. */
static zp_map earlier_frames_by_line(const zp_diff *diff) {
    zp_map frames = {0};
    for (ecoprof_id id = 1; id < diff->joint->frames.count; id++) {
        const ecoprof_frame *frame = &diff->joint->frames.items[id];
        ecoprof_id earlier = zp_map_get(&diff->earlier_frames, id);
        if (earlier) *zp_map_at(&frames, zp_key_pair(frame->file, frame->line)) = earlier;
    }
    return frames;
}

/* A side that lacks the line has the start of its function, if it has that. */
static void set_places(const zp_diff *diff, const ecoprof_frame *frame, ecoprof_id earlier,
                       json_object *row) {
    json_object *before = zp_json_set_object(row, "before"),
                *after = zp_json_set_object(row, "after");
    const ecoprof_frame *old = &diff->before->frames.items[earlier];
    const ecoprof_function *is = &diff->joint->functions.items[frame->function];
    const ecoprof_function *was =
        &diff->before->functions.items[zp_map_get(&diff->earlier_functions, frame->function)];
    bool is_gone = zp_diff_removed_from(diff, frame->file);
    zp_json_set_place(before, diff->before, earlier ? old->file : was->file,
                      earlier ? old->line : was->line);
    zp_json_set_place(after, diff->joint, is_gone ? is->file : frame->file,
                      is_gone ? is->line : frame->line);
    zp_json_set_flag(row, "isGone", is_gone);
}

bool zp_part_changed_lines(const zp_part_request *request, zp_part *part) {
    const zp_comparison *self = zp_request_comparison(request);
    if (!self || !self->diff) return false;
    const ecoprof *joint = self->diff->joint;
    zp_changes *changes = zp_changes_by_line(&self->sides[true]);
    bool *is_listed = zp_allocate(joint->frames.count, sizeof *is_listed);
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++) {
        zp_ranking top =
            zp_rank_changes(changes, (zp_metric[]){metric, ZP_METRIC_COUNT}, MOST_FOR_A_METRIC);
        for (size_t i = 0; i < top.count; i++)
            is_listed[top.ids[i]] |= real_change(changes, metric, top.ids[i]) != 0;
        free(top.ids);
    }
    zp_map earlier = earlier_frames_by_line(self->diff);
    json_object *lines = zp_json_set_array(part->json, "lines");
    for (ecoprof_id id = 1; id < joint->frames.count; id++) {
        if (!is_listed[id]) continue;
        const ecoprof_frame *frame = &joint->frames.items[id];
        json_object *row = zp_json_add_row(lines), *amounts = zp_json_set_array(row, "changes");
        for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++)
            json_object_array_add(amounts, json_object_new_int64(real_change(changes, metric, id)));
        zp_json_set_text(row, "code", ecoprof_find_source(joint, frame->file, frame->line));
        set_places(self->diff, frame, zp_map_get(&earlier, zp_key_pair(frame->file, frame->line)),
                   row);
    }
    zp_map_free(&earlier);
    free(is_listed);
    zp_changes_free(changes);
    return true;
}
