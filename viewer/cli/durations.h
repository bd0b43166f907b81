/* Times as the user writes them. */
#ifndef ZP_CLI_DURATIONS_H
#define ZP_CLI_DURATIONS_H

#include <stdbool.h>
#include <stdint.h>

/* A number, perhaps negative, and one of ms, s, m, h and d. Without a unit it is seconds. */
bool zp_time_parse(const char *text, int64_t *time_ns);

#endif
