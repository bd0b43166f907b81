/* A heap snapshot in V8's format, for the Memory panel of Chrome DevTools and for memlab. */
#ifndef ZP_EXPORT_HEAPSNAPSHOT_H
#define ZP_EXPORT_HEAPSNAPSHOT_H

#include <stdio.h>

#include "analysis/costs/selection.h"

/* The whole graph, whatever the filters, since retained sizes depend on all of it. `snapshot` is as
 * for zp_snapshot_choose. */
void zp_heapsnapshot_write(const zp_selection *selection, const char *snapshot, FILE *out);

#endif
