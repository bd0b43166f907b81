/* The overview: the text summary's own paragraphs and tables, and memory over time. */
#include "analysis/memory/footprint.h"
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
    const zp_selection *mine = zp_site_selection(request->site, request->at[ZP_AXIS_PROFILE], true);
    zp_outline_summary(request->selection, mine, request->site->content.rows,
                       zp_json_set_array(part->json, "blocks"));
    zp_json_set_flag(part->json, "isLight", zp_profile_is_light(request->profile));
    add_memory(request->profile, part);
    return true;
}
