/* A summary shows a handful of paths, and a whole call tree would be most of its time and memory.
 * These give the same figures for those few without one. */
#ifndef ZP_ANALYSIS_CALLS_TOP_PATHS_H
#define ZP_ANALYSIS_CALLS_TOP_PATHS_H

#include "analysis/calls/tree.h"
#include "analysis/costs/ranking.h"

/* Narrows a selection to the `limit` paths that cost most themselves in each of `metrics`, which
 * ZP_METRIC_COUNT ends. Its tree has only those and their callers. It lasts as long as `whole`. */
zp_selection zp_top_paths_select(const zp_selection *whole, zp_tree_detail detail,
                                 const zp_metric *metrics, size_t limit);
void zp_top_paths_free(zp_selection *narrowed);

/* As zp_tree_function_totals, but only the ranked functions get their totals. For free(). The
 * metric must have been recorded. */
int64_t *zp_totals_of_few(const zp_selection *selection, zp_metric metric, zp_ranking functions);

#endif
