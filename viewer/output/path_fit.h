/* Cuts a path, such as "main > parse > token" or "cache -> bucket.next -> entry", to a width. The
 * paths of one table often share a long end, so the steps that tell them apart are kept first. */
#ifndef ZP_OUTPUT_PATH_FIT_H
#define ZP_OUTPUT_PATH_FIT_H

#include <stddef.h>

/* `others` are the paths shown beside it, and may include NULL and `path` itself. Returns text for
 * free(), or NULL if its plain end says more than whole steps would. */
char *zp_path_fit(const char *path, const char *const *others, size_t other_count, size_t width);

#endif
