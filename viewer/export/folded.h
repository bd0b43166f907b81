/* Collapsed stacks, "root;caller;leaf N" on each line, as flame graph tools read them. */
#ifndef ZP_EXPORT_FOLDED_H
#define ZP_EXPORT_FOLDED_H

#include <stdio.h>

#include "analysis/costs/selection.h"

/* The metric must have been recorded. Time is written in microseconds. */
void zp_folded_write(const zp_selection *selection, zp_metric metric, FILE *out);

/* For the two sides of a diff: "root;caller;leaf BEFORE AFTER", as differential flame graphs take.
 */
void zp_folded_write_change(const zp_selection *before, const zp_selection *after, zp_metric metric,
                            FILE *out);

#endif
