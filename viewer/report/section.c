/* How many rows the tables of a section get. */
#include "report/section.h"

#include "analysis/costs/ranking.h"

#define LONG_VIEW_ROW_FACTOR 3
#define TOP_JSON_ROWS 100

size_t zp_report_rows(const zp_report *report, size_t in_summary) {
    const zp_report_options *options = report->options;
    if (options->rows) return options->rows;
    if (options->json) return ZP_ALL_ROWS;
    return options->view == ZP_VIEW_SUMMARY ? in_summary : in_summary * LONG_VIEW_ROW_FACTOR;
}

size_t zp_report_top_json_rows(const zp_report *report) {
    return report->options->rows ? report->options->rows : TOP_JSON_ROWS;
}
