/* What each route of a server cost, and how long its requests took. */
#ifndef ZP_ANALYSIS_TRACE_ROUTES_H
#define ZP_ANALYSIS_TRACE_ROUTES_H

#include "analysis/costs/selection.h"
#include "containers/array.h"

typedef struct {
    int64_t value, count;
} zp_bar;

typedef struct {
    ZP_ARRAY(zp_bar) bars; /* by value, each value once */
    int64_t total;
} zp_histogram;

typedef struct {
    zp_histogram latencies_ns, statuses;
} zp_route_outcomes;

/* Those of each string of the profile, empty unless it is a route. No filter applies to them. */
zp_route_outcomes *zp_route_outcomes_find(const ecoprof *profile);
void zp_route_outcomes_free(const ecoprof *profile, zp_route_outcomes *outcomes);

/* The least value that `percent` of the counts do not exceed. The histogram must not be empty. */
int64_t zp_percentile(const zp_histogram *histogram, unsigned percent);

/* A metric's sum for each string, for free(), or NULL if it was not recorded. Entry 0 has what was
 * spent outside any request. */
int64_t *zp_sum_by_route(const zp_selection *selection, zp_metric metric);

#endif
