/* What a user can ask of a report: its view, which is a kind of report or export, and its options.
 */
#ifndef ZP_REPORT_REPORT_H
#define ZP_REPORT_REPORT_H

#include <ecoprof.h>
#include <stdio.h>

#include "analysis/costs/filters.h"

typedef enum {
    ZP_VIEW_SUMMARY,
    ZP_VIEW_TEXT,
    ZP_VIEW_ALLOCATIONS,
    ZP_VIEW_SIZES,
    ZP_VIEW_REQUESTS,
    ZP_VIEW_WAITS,
    ZP_VIEW_THREADS,
    ZP_VIEW_HEAP,
    ZP_VIEW_HEAPSNAPSHOT,
    ZP_VIEW_GC_STATS,
    ZP_VIEW_ADVICE,
    ZP_VIEW_PATCH,
    ZP_VIEW_TREE,
    ZP_VIEW_CALLERS,
    ZP_VIEW_SOURCE,
    ZP_VIEW_TIMELINE,
    ZP_VIEW_CHROME_TRACE,
    ZP_VIEW_FOLDED,
    ZP_VIEW_FLAMEGRAPH,
    ZP_VIEW_PPROF,
    ZP_VIEW_PPROF_AS,
    ZP_VIEW_SPEEDSCOPE,
    ZP_VIEW_CALLGRIND,
    ZP_VIEW_HTML,
} zp_view;

/* All zero is the summary. */
typedef struct {
    zp_view view;
    const char *argument; /* the view's own: a metric, or a function */
    bool json;
    bool allocation_stacks; /* implies ZP_VIEW_ALLOCATIONS */
    unsigned rows;          /* in each table; 0 lets the view choose */
    zp_filters filters;
    const char *snapshot, *since; /* heap snapshots, by uid or title; NULL for the usual ones */
    bool is_growth_only;          /* ZP_VIEW_HEAP leaves out what does not compare two snapshots */
} zp_report_options;

#endif
