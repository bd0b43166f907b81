/* Which lines of its file each function covers. */
#ifndef ZP_ANALYSIS_SOURCE_EXTENTS_H
#define ZP_ANALYSIS_SOURCE_EXTENTS_H

#include <ecoprof.h>

/* No function is taken to be longer, whatever its frames say. */
#define ZP_MOST_FUNCTION_LINES 5000

/* For each function, its last line that is known, which is at least its first. For free(). */
uint32_t *zp_function_last_lines(const ecoprof *profile);

#endif
