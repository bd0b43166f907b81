/* Callgrind's format, for KCachegrind and callgrind_annotate. */
#ifndef ZP_EXPORT_CALLGRIND_H
#define ZP_EXPORT_CALLGRIND_H

#include <stdio.h>

#include "analysis/costs/selection.h"

/* Has an event for every recorded metric. */
void zp_callgrind_write(const zp_selection *selection, FILE *out);

#endif
