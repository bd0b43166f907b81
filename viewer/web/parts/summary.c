/* The overview: the text summary's own paragraphs and tables, and memory over time. */
#include "analysis/checks/warnings.h"
#include "analysis/memory/footprint.h"
#include "containers/strings.h"
#include "report/sections/table.h"
#include "web/parts/parts.h"

static void add_memory(const ecoprof *profile, zp_part *part) {
    zp_footprint memory = zp_footprint_of(profile);
    zp_part_add_values(part, "time_ns", memory.times_ns, memory.count);
    zp_part_add_values(part, "heap_bytes", memory.heap_bytes, memory.count);
    zp_part_add_values(part, "rss_bytes", memory.rss_bytes, memory.count);
    zp_part_add_values(part, "zprof_bytes", memory.zprof_bytes,
                       memory.zprof_bytes ? memory.count : 0);
}

bool zp_part_summary(const zp_part_request *request, zp_part *part) {
    const zp_selection *selection = request->selection;
    zp_filters filters = selection->filters;
    filters.mine = filters.past_wrappers = true;
    zp_selection mine = zp_select(request->profile, filters);
    mine.dropped = selection->dropped;
    zp_outline_summary(selection, &mine, request->site->content.rows,
                       zp_json_set_array(part->json, "blocks"));
    zp_selection_free(&mine);

    zp_warnings warnings = zp_warnings_of(selection);
    json_object *texts = zp_json_set_array(part->json, "warnings");
    for (size_t i = 0; i < warnings.count; i++) zp_part_push_text(texts, warnings.items[i]);
    zp_strings_free(&warnings);

    zp_json_set_flag(part->json, "isLight", zp_profile_is_light(request->profile));
    add_memory(request->profile, part);
    return true;
}
