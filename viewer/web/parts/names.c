/* Each function's place, and its three names: each is longer than the last, or else empty. */
#include <string.h>

#include "analysis/source/names.h"
#include "web/parts/parts.h"

static void add_places(const ecoprof *profile, zp_part *part) {
    zp_text_list paths = {.array = zp_json_set_array(part->json, "paths")};
    zp_part_column *path = zp_part_add_column(part, "path");
    zp_part_column *line = zp_part_add_column(part, "line");
    for (ecoprof_id id = 0; id < profile->functions.count; id++) {
        const ecoprof_function *function = &profile->functions.items[id];
        ecoprof_string file = function->file;
        if (!file) file = profile->modules.items[function->module].path;
        zp_column_push(path, zp_text_list_add(&paths, profile, file));
        zp_column_push(line, function->file ? function->line : 0);
    }
    zp_map_free(&paths.numbers);
}

void zp_part_add_names(zp_part *part, const zp_selection *selection) {
    const ecoprof *profile = selection->profile;
    bool is_full = selection->filters.full_names;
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
        uint32_t others = profile->functions.items[id].flags & ~ECOPROF_FUNCTION_USER;
        zp_column_push(flags, others | (selection->is_own[id] ? ECOPROF_FUNCTION_USER : 0));
    }
    zp_names_free(&names);
    add_places(profile, part);
}

bool zp_part_names(const zp_part_request *request, zp_part *part) {
    zp_part_add_names(part, request->selection);
    return true;
}
