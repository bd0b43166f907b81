/* A window is what happened between two readings of one run. Counters only grow, so it is the later
 * reading minus the earlier. */
#ifndef ZP_ANALYSIS_COMBINE_WINDOW_H
#define ZP_ANALYSIS_COMBINE_WINDOW_H

#include <ecoprof.h>

/* A window has this fact: when it began, in nanoseconds of the run. */
#define ZP_FACT_WINDOW_START "window_start_ns"

/* Turns `later` into the window since `earlier`; no rows may be added to it afterwards. What is a
 * level and no counter stays as it is: live and peak bytes, leaks, snapshots and the timeline. */
void zp_window_narrow(ecoprof *later, const ecoprof *earlier);

/* The same, but live blocks and bytes become their change, which may be negative. */
void zp_window_narrow_to_change(ecoprof *later, const ecoprof *earlier);

/* Drops the rows that have no amount, and raises a counter that is below 0 to that. */
void zp_drop_empty_rows(ecoprof_table *table);
void zp_drop_table(ecoprof *profile, size_t index);

#endif
