#include "live/clock.h"

#include <stdio.h>

#include "cli/durations.h"

#define SHORTEST_NS 1000000
#define LONGEST_NS (INT64_C(86400) * ZP_NS_PER_SECOND)

bool zp_duration_parse(const char *text, int64_t *duration_ns) {
    return zp_time_parse(text, duration_ns) && *duration_ns >= SHORTEST_NS &&
           *duration_ns <= LONGEST_NS;
}

zp_figure zp_uptime(int64_t duration_ns) {
    long seconds = duration_ns / ZP_NS_PER_SECOND, minutes = seconds / 60;
    zp_figure figure = zp_duration(duration_ns);
    if (minutes >= 60)
        snprintf(figure.text, sizeof figure.text, "%ldh %02ldm", minutes / 60, minutes % 60);
    else if (minutes)
        snprintf(figure.text, sizeof figure.text, "%ldm %02lds", minutes, seconds % 60);
    return figure;
}
