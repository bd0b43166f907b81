#include "report/interval.h"

#include <stdlib.h>

#include "containers/array.h"
#include "report/comparison.h"

static zp_figure bound_figure(zp_metric metric, zp_change change, int64_t offset) {
    change.after += offset;
    if (change.before <= 0) return zp_change_figure(metric, change);
    zp_figure figure;
    snprintf(figure.text, sizeof figure.text, "%+.1f%%",
             100 * (double)(change.after - change.before) / (double)change.before);
    return figure;
}

char *zp_change_interval(zp_metric metric, zp_change change) {
    if (!change.noise) return NULL;
    bool is_clear = llabs(change.after - change.before) > change.noise;
    const char *way = zp_metrics[metric].unit == ZP_UNIT_NANOSECONDS
                          ? change.after < change.before ? "faster" : "slower"
                      : change.after < change.before ? "less"
                                                     : "more";
    return zp_format("%s: %s to %s", is_clear ? way : "no clear change",
                     bound_figure(metric, change, -change.noise).text,
                     bound_figure(metric, change, change.noise).text);
}
