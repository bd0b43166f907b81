/* Leaks that the user knows of and wants left out, by patterns as LeakSanitizer has them: a part of
 * a name, where * stands for anything, and ^ and $ for its ends. A pattern is tried on the block's
 * type, and on the function, file and binary of each frame that allocated it. */
#ifndef ZP_ANALYSIS_HEAP_SUPPRESSIONS_H
#define ZP_ANALYSIS_HEAP_SUPPRESSIONS_H

#include <ecoprof.h>

#include "containers/strings.h"

typedef zp_strings zp_suppressions;

/* Adds "PATTERN" or "leak:PATTERN". Blank lines, comments and other sanitizers' lines add nothing.
 */
bool zp_suppressions_add(zp_suppressions *patterns, const char *line, ecoprof_error *error);

/* Adds each line of a file. */
bool zp_suppressions_read(zp_suppressions *patterns, const char *path, ecoprof_error *error);

/* In every snapshot, marks the leaks that match, and the leaks that those point to. Adds a warning
 * for the patterns that matched none. */
void zp_suppressions_apply(const zp_suppressions *patterns, ecoprof *profile);

#endif
