/* Numbers for people. A figure is a value, so `zp_count(n).text` needs no freeing and lasts to the
 * end of the statement. */
#ifndef ZP_OUTPUT_FIGURES_H
#define ZP_OUTPUT_FIGURES_H

#include "analysis/costs/estimates.h"

typedef struct {
    char text[64];
} zp_figure;

zp_figure zp_count(int64_t count);                     /* 1,321,350 */
zp_figure zp_counted(int64_t count, const char *noun); /* 1 block, 2 blocks */
zp_figure zp_bytes(int64_t bytes);                     /* 117 MB, in powers of 1000 */
zp_figure zp_duration(int64_t nanoseconds);            /* 1.25 s */
zp_figure zp_percent(int64_t part, int64_t whole);     /* 47.7% */
zp_figure zp_amount(zp_metric metric, int64_t amount); /* in the metric's unit */

/* As zp_amount. An estimate is rounded and marked, with its error if that is large: ~2.10 MB ±50%
 */
zp_figure zp_reading_figure(zp_metric metric, zp_reading reading);
/* The same for a sum of the rows of a profile with these estimates. */
zp_figure zp_marked_amount(const zp_estimates *estimates, zp_metric metric, int64_t amount);
/* The same for zp_best_total. `noun` follows a count, or is NULL. */
zp_figure zp_total_figure(const zp_selection *selection, zp_metric metric, const char *noun);

#endif
