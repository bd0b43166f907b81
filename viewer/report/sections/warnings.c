/* The end of every report: what makes its numbers less trustworthy. */
#include <stdlib.h>

#include "analysis/checks/warnings.h"
#include "containers/strings.h"
#include "output/figures.h"
#include "report/section.h"
#include "terminal/text.h"

/* The summary starts no warning past this many lines of them, and gives each about three. */
#define SUMMARY_LINES 8
#define SUMMARY_LINES_EACH 3

#define VIEWS_WITH_CPU_SHARES                                                                      \
    (ZP_IN_VIEW(TEXT) | ZP_IN_VIEW(ALLOCATIONS) | ZP_IN_VIEW(REQUESTS) | ZP_IN_VIEW(TREE) |        \
     ZP_IN_VIEW(CALLERS) | ZP_IN_VIEW(SOURCE))
/* A run with less than this, and no sample, has no shares to doubt. */
#define NOTABLE_CPU_NS 10000000

static bool shows_cpu(const zp_report *report) {
    return (VIEWS_WITH_CPU_SHARES & 1u << report->options->view) &&
           (zp_total(report->selection, ZP_METRIC_SAMPLES) > 0 ||
            zp_total(report->selection, ZP_METRIC_CPU) >= NOTABLE_CPU_NS);
}

static void print(const zp_report *report, zp_page *page) {
    bool is_summary = report->options->view == ZP_VIEW_SUMMARY;
    zp_warnings warnings = is_summary || shows_cpu(report)
                               ? zp_warnings_of(report->selection)
                               : zp_warnings_apart_from_cpu(report->selection);
    if (warnings.count > 0) zp_page_blank(page);
    size_t top = zp_page_height(page), shown = 0;
    for (; shown < warnings.count; shown++) {
        if (is_summary && zp_page_height(page) - top >= SUMMARY_LINES) break;
        char *whole = zp_text_printable(warnings.items[shown]);
        char *text = zp_text_keep_start(whole, is_summary ? SUMMARY_LINES_EACH * page->style.width
                                                          : SIZE_MAX);
        zp_page_paragraph(page, ZP_INK_WARNING, "warning:", " %s", text);
        free(text);
        free(whole);
    }
    if (shown < warnings.count)
        zp_page_paragraph(page, ZP_INK_WARNING, "and", " %s; `zprof view --text` shows them all",
                          zp_counted((int64_t)(warnings.count - shown), "more warning").text);
    zp_strings_free(&warnings);
}

static void describe(const zp_report *report, json_object *root) {
    zp_warnings warnings = zp_warnings_of(report->selection);
    json_object *texts = zp_json_set_array(root, "warnings");
    for (size_t i = 0; i < warnings.count; i++)
        json_object_array_add(texts, zp_json_text(warnings.items[i]));
    zp_strings_free(&warnings);
}

const zp_section zp_section_warnings = {ZP_IN_EVERY_VIEW, print, ZP_IN_EVERY_VIEW, describe};
