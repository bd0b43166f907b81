/* What was folded into a row. Charging libraries to their callers finds the line to change, but
 * hides why it is slow, so a row names the hidden function that has most of its time. */
#ifndef ZP_ANALYSIS_CALLS_CALLEES_H
#define ZP_ANALYSIS_CALLS_CALLEES_H

#include "analysis/costs/ranking.h"

/* Each is 0 unless one function has more than half of the row. */
typedef struct {
    ecoprof_id called;    /* by the row's own code; its callees count too */
    ecoprof_id innermost; /* a named function of a library without sources, by its own time */
} zp_main_callee;

/* One for each of the ranked groups, whose sums of the metric are `sums`. For free(). */
zp_main_callee *zp_main_callees(const zp_selection *selection, zp_metric metric,
                                const zp_groups *groups, const int64_t *sums, zp_ranking rows);

/* "vector::push_back": without template arguments and the standard namespace. For free(). */
char *zp_callee_name(const zp_selection *selection, ecoprof_id function);

/* The name of the innermost function if that says more, or else of the called one. NULL if there is
 * neither, or if `code`, which may be NULL, has the name already. For free(). */
char *zp_main_callee_name(const zp_selection *selection, zp_main_callee callee, const char *code);

#endif
