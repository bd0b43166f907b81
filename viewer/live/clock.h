/* Lengths of time, as the commands that watch a process read and show them. */
#ifndef ZP_LIVE_CLOCK_H
#define ZP_LIVE_CLOCK_H

#include "output/figures.h"
#include "system/clocks.h"

/* Reads a length of time, from 1 ms to a day: "250ms", "10s", "1.5m", "1h", or bare seconds. */
bool zp_duration_parse(const char *text, int64_t *duration_ns);

/* Like zp_duration, but 3h 05m for a long time. */
zp_figure zp_uptime(int64_t duration_ns);

#define ZP_DURATION_ADVICE "give a length of time up to a day, such as 500ms, 10s or 2m"

#endif
