/* Which line of a function is which after the function was edited. */
#ifndef ZP_ANALYSIS_COMBINE_MATCH_LINES_H
#define ZP_ANALYSIS_COMBINE_MATCH_LINES_H

#include <ecoprof.h>

typedef struct {
    const ecoprof *profile;
    ecoprof_string file;
    uint32_t first, last;
} zp_line_range;

/* For each line of `before`, from its first, the line that it became, or 0 if it is gone. If either
 * side lacks its text, lines are taken to have moved with the function. For free(). */
uint32_t *zp_line_counterparts(zp_line_range before, zp_line_range after);

#endif
