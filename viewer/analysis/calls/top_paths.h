/* Shortcuts for tables that show only a few paths or functions. They give the same figures as the
 * whole call tree, which call_tree_test.c checks, without building it.
 *
 * They are kept for their speed. On the profile that `make_profile FILE 1000000` writes, the
 * summary takes 1.14 times the CPU time without zp_top_paths_select, 1.22 times without
 * zp_totals_of_few, and 1.37 times without both (each pair run at once on one core). */
#ifndef ZP_ANALYSIS_CALLS_TOP_PATHS_H
#define ZP_ANALYSIS_CALLS_TOP_PATHS_H

#include "analysis/calls/tree.h"
#include "analysis/costs/ranking.h"

/* Narrows a selection to the `limit` paths that cost most themselves in each of `metrics`, which
 * ZP_METRIC_COUNT ends. Its tree has only those and their callers. It lasts as long as `whole`. */
zp_selection zp_top_paths_select(const zp_selection *whole, zp_tree_detail detail,
                                 const zp_metric *metrics, size_t limit);
/* The same in two steps, for selections that differ only in which rows they keep. */
zp_groups zp_group_by_path(const zp_selection *selection, zp_tree_detail detail,
                           const zp_metric *metrics);
zp_selection zp_top_paths_among(const zp_selection *whole, zp_groups paths,
                                const zp_metric *metrics, size_t limit);
void zp_top_paths_free(zp_selection *narrowed);

/* As zp_tree_function_totals, but only the ranked functions get their totals. For free(). The
 * metric must have been recorded. */
int64_t *zp_totals_of_few(const zp_selection *selection, zp_metric metric, zp_ranking functions);

#endif
