/* The one way into every report and export: choose a view and filters, and print a profile. */
#ifndef ZP_REPORT_REPORT_H
#define ZP_REPORT_REPORT_H

#include <ecoprof.h>
#include <stdio.h>

#include "analysis/filters.h"

typedef enum {
    ZP_VIEW_SUMMARY,
    ZP_VIEW_TEXT,
    ZP_VIEW_ALLOCATIONS,
    ZP_VIEW_REQUESTS,
    ZP_VIEW_WAITS,
    ZP_VIEW_HEAP,
    ZP_VIEW_HEAPSNAPSHOT,
    ZP_VIEW_GC_STATS,
    ZP_VIEW_TREE,
    ZP_VIEW_CALLERS,
    ZP_VIEW_SOURCE,
    ZP_VIEW_TIMELINE,
    ZP_VIEW_CHROME_TRACE,
    ZP_VIEW_FOLDED,
    ZP_VIEW_FLAMEGRAPH,
    ZP_VIEW_PPROF,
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

/* Finds wrong usage that needs no profile, such as an unknown metric or a bad expression, so that
 * a command can refuse it before it runs anything. */
bool zp_report_check(const zp_report_options *options, ecoprof_error *error);

/* Whether the view is in an outside format, which has no place for warnings. */
bool zp_report_is_export(const zp_report_options *options);

/* Prints to `out`, with colour if that is a terminal. `path` names the profile in the heading. */
bool zp_report_print(const ecoprof *profile, const char *path, const zp_report_options *options,
                     FILE *out, ecoprof_error *error);

/* Prints into the file `output`. A failure leaves an earlier file as it was. */
bool zp_report_save(const ecoprof *profile, const char *path, const zp_report_options *options,
                    const char *output, ecoprof_error *error);

#endif
