#include "cli/durations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "containers/array.h"

#define LONGEST_NS 1e18

bool zp_time_parse(const char *text, int64_t *time_ns) {
    static const struct {
        const char *suffix;
        double ns;
    } units[] = {{"", 1e9}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}, {"d", 86400e9}};
    char *suffix;
    double number = strtod(text, &suffix);
    for (size_t i = 0; suffix != text && i < ZP_COUNT_OF(units); i++) {
        if (strcmp(suffix, units[i].suffix) != 0 || !(fabs(number * units[i].ns) <= LONGEST_NS))
            continue;
        *time_ns = llround(number * units[i].ns);
        return true;
    }
    return false;
}
