/* Tells system headers from the user's own, which clang knows and the IR does not say. */
#ifndef ZP_PASS_SOURCE_SYSTEM_HEADERS_H
#define ZP_PASS_SOURCE_SYSTEM_HEADERS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether `path` is in a compiler's or the system's include folders, or in an -isystem one. */
bool zp_is_system_header(const char *path);

/* The length of the end of `path` that lies inside an -isystem folder, slash included; or 0. */
size_t zp_length_in_isystem_folder(const char *path);

#endif
