/* The report of `zprof check`: each budget beside what was spent, and the lines to blame. */
#ifndef ZP_REPORT_VERDICT_H
#define ZP_REPORT_VERDICT_H

#include "analysis/checks/budget.h"
#include "analysis/combine/diff.h"
#include "report/report.h"

/* Every budget's metric is recorded, and only with a `diff` may it be one of growth. */
typedef struct {
    const ecoprof *profile;
    const zp_diff *diff; /* from the base to the profile, or NULL */
    const zp_budget *budgets;
    size_t budget_count;
    const zp_report_options *options; /* of these, the filters, the rows and `json` count */
} zp_audit;

typedef struct {
    size_t over_count;   /* sampled time or an estimate is over only by more than its noise */
    size_t unsure_count; /* budgets that are finer than light mode's estimates */
} zp_failures;

zp_failures zp_verdict_print(const zp_audit *audit, FILE *out);

#endif
