/* The overview: the text summary's own paragraphs and tables, and memory over time. */
#include "analysis/warnings.h"
#include "report/outline.h"
#include "web/parts/parts.h"

static void add_memory(const ecoprof *profile, zp_part *part) {
    static const char *const names[] = {"time_ns", "heap_bytes", "rss_bytes"};
    const ecoprof_table *table = ecoprof_find_table(profile, "memory");
    for (size_t i = 0; i < ZP_COUNT_OF(names); i++) {
        const int64_t *values = ecoprof_find_column(table, names[i], ECOPROF_NUMBER);
        zp_part_add_values(part, names[i], values, values ? table->row_count : 0);
    }
}

bool zp_part_summary(const zp_part_request *request, zp_part *part) {
    size_t index = request->at[ZP_AXIS_PROFILE];
    const zp_selection *selection = zp_site_selection(request->site, index, false);
    zp_outline_summary(selection, zp_site_selection(request->site, index, true),
                       request->site->content.rows, zp_json_set_array(part->json, "blocks"));

    zp_warnings warnings = zp_warnings_of(selection);
    json_object *texts = zp_json_set_array(part->json, "warnings");
    for (size_t i = 0; i < warnings.count; i++) zp_part_push_text(texts, warnings.items[i]);
    zp_warnings_free(&warnings);

    zp_json_set_number(part->json, "peakBytes", zp_peak_bytes(selection));
    add_memory(request->profile, part);
    return true;
}
