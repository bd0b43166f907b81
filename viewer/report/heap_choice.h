/* The snapshots that a report is about: the one that it shows, and the one that it compares with.
 */
#ifndef ZP_REPORT_HEAP_CHOICE_H
#define ZP_REPORT_HEAP_CHOICE_H

#include "analysis/heap/sums.h"
#include "report/section.h"

/* Fails if the view or the options need a snapshot that the profile lacks. */
bool zp_report_heap_check(const ecoprof *profile, const zp_report_options *options,
                          ecoprof_error *error);

/* Returns false if the profile has no snapshot. */
bool zp_report_heap_open(const zp_report *report, zp_heap_view *view);

typedef struct {
    const ecoprof_snapshot *since;
    zp_heap_amount total;
    zp_heap_sums by_type, by_holder; /* the caller frees both */
} zp_heap_change;

/* Compares `view`, whose sums by type are `types`, with the snapshot that --since names, or else
 * the one before it. Returns false if there is none. */
bool zp_report_heap_change(const zp_report *report, zp_heap_view *view, const zp_heap_sums *types,
                           zp_heap_change *change);

#endif
