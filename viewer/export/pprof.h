/* The gzipped protobuf that pprof and continuous profiling services read. */
#ifndef ZP_EXPORT_PPROF_H
#define ZP_EXPORT_PPROF_H

#include <stdio.h>

#include "analysis/costs/selection.h"

/* Has every recorded metric, and labels for the thread, the route and the type. */
void zp_pprof_write(const zp_selection *selection, FILE *out);

#endif
