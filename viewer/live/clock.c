#include "live/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "containers/array.h"

#define SHORTEST_S 1e-3
#define LONGEST_S 86400

bool zp_duration_parse(const char *text, int64_t *duration_ns) {
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}};
    char *suffix;
    double number = strtod(text, &suffix);
    for (size_t i = 0; i < ZP_COUNT_OF(units); i++) {
        double seconds = number * units[i].seconds;
        if (strcmp(suffix, units[i].suffix) != 0 ||
            !(seconds >= SHORTEST_S && seconds <= LONGEST_S))
            continue;
        *duration_ns = (int64_t)(seconds * ZP_NS_PER_SECOND);
        return true;
    }
    return false;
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
