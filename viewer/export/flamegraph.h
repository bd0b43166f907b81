/* A flame graph as one SVG file, which zooms and searches with a script of its own. */
#ifndef ZP_EXPORT_FLAMEGRAPH_H
#define ZP_EXPORT_FLAMEGRAPH_H

#include <stdio.h>

#include "analysis/costs/selection.h"

/* The metric must have been recorded. */
void zp_flamegraph_write(const zp_selection *selection, zp_metric metric, FILE *out);

/* For the two sides of a diff. A frame is as wide as both of its costs together, so what is gone
 * still shows. It is red if it grew and blue if it shrank. */
void zp_flamegraph_write_change(const zp_selection *before, const zp_selection *after,
                                zp_metric metric, FILE *out);

#endif
