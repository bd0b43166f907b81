/* "Did you mean": picks the known name that a mistyped one is closest to. */
#ifndef ZP_CLI_SPELLING_H
#define ZP_CLI_SPELLING_H

#include <stddef.h>

/* Names of this length or more are never matched. */
#define ZP_SPELLING_LIMIT 64

/* Start with only `typed` set. `closest` stays NULL while no name is near enough to suggest. */
typedef struct {
    const char *typed;
    const char *closest;
    size_t distance;
} zp_spelling;

/* `known` must last as long as `spelling`. */
void zp_spelling_consider(zp_spelling *spelling, const char *known);

#endif
