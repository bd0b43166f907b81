/* The little of libc that the bootstrap needs, which it cannot link. */
#ifndef ZP_PASS_BOOTSTRAP_FREESTANDING_H
#define ZP_PASS_BOOTSTRAP_FREESTANDING_H

#include "system_call_numbers.h"

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

/* Returns minus the error number on failure. Each processor's folder defines it. Use only the
 * calls that all processors have, such as openat in place of open. The headers of libc may be those
 * of another processor, so take nothing from them that differs between two. */
long zp_system_call(long number, long first, long second, long third, long fourth);

size_t zp_text_length(const char *text);
/* Returns the rest of `text` if it starts with `prefix`, else NULL. */
const char *zp_text_after(const char *text, const char *prefix);
bool zp_text_contains(const char *text, const char *part);
/* Copies `text` with its NUL, and returns where the NUL went. */
char *zp_text_put(char *to, const char *text);

/* Returns the value of the variable whose "NAME=" is `prefix`, or NULL. */
const char *zp_environment_find(char **environment, const char *prefix);

#pragma GCC visibility pop

#endif
