/* Writing a file so that readers see the old one or the whole new one, and a failure loses
 * nothing: the bytes go to a temporary name beside it, which is then renamed. A device or a pipe
 * is written directly. */
#ifndef ZP_FILES_REPLACE_H
#define ZP_FILES_REPLACE_H

#include <ecoprof.h>
#include <stdio.h>

/* Writes the content. It need not check its writes to `out`. */
typedef bool zp_file_filler(FILE *out, const void *content, ecoprof_error *error);

/* Whether writing adds to what is there, as with a device, a pipe or /dev/stdout. */
bool zp_file_is_stream(const char *path);

bool zp_file_replace(const char *path, zp_file_filler *fill, const void *content,
                     ecoprof_error *error);

#endif
