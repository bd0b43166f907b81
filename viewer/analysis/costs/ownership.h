/* Whose code a function is. The writer sets apart only the system's code. Here, copied-in libraries
 * are told by their paths, and --own and --library have the last word, so a stored profile can be
 * read either way. */
#ifndef ZP_ANALYSIS_COSTS_OWNERSHIP_H
#define ZP_ANALYSIS_COSTS_OWNERSHIP_H

#include "analysis/costs/filters.h"

/* For each function, whether it is the user's. For free(). */
bool *zp_own_functions(const ecoprof *profile, const zp_filters *filters);

/* The same for a source file that may have no function, given one that is the user's. */
bool zp_file_is_own(const zp_filters *filters, const char *path, const char *own_path);

/* Whether the function is known only as a binary and an offset, such as "git+0x2949f0". */
bool zp_function_is_nameless(const ecoprof *profile, ecoprof_id id);

/* Whether the frame is in a member that the compiler wrote, such as an implicit copy constructor,
 * and not on a line that the user wrote for it, such as a member's initializer. */
bool zp_frame_is_compiler_made(const ecoprof *profile, const ecoprof_frame *frame);

#endif
