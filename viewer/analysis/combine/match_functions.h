/* Which function of one build is which of another. Addresses, binaries' names and line numbers all
 * change in a rebuild, so none of them is used, except to put namesakes in order. */
#ifndef ZP_ANALYSIS_COMBINE_MATCH_FUNCTIONS_H
#define ZP_ANALYSIS_COMBINE_MATCH_FUNCTIONS_H

#include <ecoprof.h>

/* For each function of `before`, its counterpart in `after`, or 0. No two share one. For free(). */
ecoprof_id *zp_function_counterparts(const ecoprof *before, const ecoprof *after);

#endif
