/* A limit on a metric, as `zprof check --max` spells it. */
#ifndef ZP_ANALYSIS_CHECKS_BUDGET_H
#define ZP_ANALYSIS_CHECKS_BUDGET_H

#include "analysis/costs/metrics.h"

typedef enum {
    ZP_BUDGET_TOTAL,   /* allocs=1000 */
    ZP_BUDGET_GROWTH,  /* allocs=+1000 */
    ZP_BUDGET_PERCENT, /* allocs=5%, which is growth too */
} zp_budget_kind;

typedef struct {
    const char *text;
    zp_metric metric;
    zp_budget_kind kind;
    /* In millionths of the metric's unit or of a percent, so that no limit is off by rounding. */
    __int128 millionths;
} zp_budget;

/* `text` must outlive the budget. */
bool zp_budget_parse(const char *text, zp_budget *budget, ecoprof_error *error);

/* The largest total that is within the budget. ZP_BUDGET_TOTAL ignores `base`. */
int64_t zp_budget_limit(const zp_budget *budget, int64_t base);

#endif
