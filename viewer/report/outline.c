/* The sections fill a page as they do for a terminal, but one too wide to wrap anything. */
#include "report/outline.h"

#include <limits.h>

#include "report/section.h"

#define SECTION_ADDRESS(id) &zp_section_##id,
static const zp_section *const sections[] = {ZP_SECTIONS(SECTION_ADDRESS)};

void zp_outline_summary(const zp_selection *selection, const zp_selection *mine, unsigned rows,
                        json_object *blocks) {
    zp_report_options options = {.rows = rows, .filters = selection->filters};
    zp_report report = {selection->profile, "", &options, selection, mine};
    zp_page page = {.style.width = INT_MAX};
    for (size_t i = 0; i < ZP_COUNT_OF(sections); i++) {
        const zp_section *section = sections[i];
        if (section == &zp_section_run || section == &zp_section_warnings) continue;
        if (section->text_views & ZP_IN_VIEW(SUMMARY)) section->print(&report, &page);
    }
    zp_page_describe(&page, blocks);
    zp_page_free(&page);
}
