/* A section is one part of a report, as text, as JSON or as both. sections/table.c lists them. */
#ifndef ZP_REPORT_SECTION_H
#define ZP_REPORT_SECTION_H

#include "output/json.h"
#include "output/page.h"
#include "report/report.h"

typedef struct {
    const ecoprof *profile;
    const char *path;
    const zp_report_options *options;
    const zp_selection *selection; /* by the user's filters */
    const zp_selection *mine;      /* the same, with library cost charged to the user's code */
} zp_report;

/* The rows for a table that has `in_summary` of them in the summary: more in a longer view, all in
 * JSON, and in any case what --rows asks for. */
size_t zp_report_rows(const zp_report *report, size_t in_summary);
/* The rows for a JSON table that lists only the top, because all of it could be huge. */
size_t zp_report_top_json_rows(const zp_report *report);

#define ZP_IN_VIEW(view) (1u << ZP_VIEW_##view)
#define ZP_IN_SUMMARY_AND_TEXT (ZP_IN_VIEW(SUMMARY) | ZP_IN_VIEW(TEXT))
#define ZP_IN_EVERY_VIEW (~0u)

/* Either function may be NULL. Both must cope with a profile that lacks their metrics. */
typedef struct {
    unsigned text_views;
    void (*print)(const zp_report *report, zp_page *page);
    unsigned json_views;
    void (*describe)(const zp_report *report, json_object *root);
} zp_section;

#endif
