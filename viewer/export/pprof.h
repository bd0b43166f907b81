/* The gzipped protobuf that pprof and continuous profiling services read. */
#ifndef ZP_EXPORT_PPROF_H
#define ZP_EXPORT_PPROF_H

#include <stdio.h>

#include "analysis/costs/selection.h"
#include "export/pprof_kinds.h"

/* Has every recorded metric, and labels for the thread, the route and the type. */
void zp_pprof_write(const zp_selection *selection, FILE *out);

/* Has the same labels, but only the sample types of one of Go's profiles. It has no samples if
 * those were not recorded. */
void zp_pprof_write_kind(const zp_selection *selection, const zp_pprof_kind *kind, FILE *out);

#endif
