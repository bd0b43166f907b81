/* Globs for taps. libc's fnmatch may allocate, and depends on the locale. */
#ifndef ZP_AGENT_GLOB_H
#define ZP_AGENT_GLOB_H

#include <stdbool.h>

/* Knows *, ?, [a-z], [!a-z] and \. A * also matches slashes. */
bool zp_glob_matches(const char *glob, const char *text);

/* Whether it matches `text` or what follows any `separator` in it. */
bool zp_glob_matches_tail(const char *glob, const char *text, char separator);

#endif
