/* The profiles that a Go program gives. Pyroscope and Parca file a profile by its sample types and
 * its period's type, so these have Go's names, units and order. */
#ifndef ZP_EXPORT_PPROF_KINDS_H
#define ZP_EXPORT_PPROF_KINDS_H

#include "analysis/costs/metrics.h"

typedef struct {
    const char *name;
    zp_unit unit;
    zp_metric metric;
    const char *column; /* if not NULL, this column of the metric's table is used in its place */
} zp_sample_type;

typedef struct {
    const char *name;
    const char *endpoint; /* its name under /debug/pprof/ */
    const zp_sample_type *types;
    size_t type_count, default_type;
    const zp_sample_type *period;
    bool is_timed; /* it has a duration even if it covers the whole run */
} zp_pprof_kind;

/* Ends with a NULL name. */
extern const zp_pprof_kind zp_pprof_kinds[];

/* Returns NULL, with an error that lists the names. */
const zp_pprof_kind *zp_pprof_kind_named(const char *name, ecoprof_error *error);

#endif
