/* The report of `zprof diff`: the totals, and the functions and lines that changed. */
#ifndef ZP_REPORT_COMPARISON_H
#define ZP_REPORT_COMPARISON_H

#include "analysis/combine/changes.h"
#include "output/figures.h"
#include "report/report.h"

typedef struct {
    const zp_diff *diff;
    const char *before_path, *after_path;
    const zp_report_options *options; /* of these, the filters and the rows count */
} zp_comparison;

void zp_comparison_print(const zp_comparison *comparison, FILE *out);
void zp_comparison_print_json(const zp_comparison *comparison, FILE *out);

/* "+1.20 MB" or "-35", and the same as a share of what there was before: "+12.5%" or "new". */
zp_figure zp_change_figure(zp_metric metric, zp_change change);
zp_figure zp_change_percent(zp_change change);

#endif
