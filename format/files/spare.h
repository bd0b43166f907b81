/* What an output may replace: an empty file, or an earlier output of its own sort. A file is judged
 * by what it holds, so links and odd names change nothing. */
#ifndef ZP_FILES_SPARE_H
#define ZP_FILES_SPARE_H

#include <ecoprof.h>

/* Whether `path` leads to a file whose bytes would be lost by writing to it. */
bool zp_file_has_content(const char *path);

/* Fails if a profile would replace anything but a profile. One that is damaged is known by its
 * name. */
bool zp_file_may_become_profile(const char *path, ecoprof_error *error);

#endif
