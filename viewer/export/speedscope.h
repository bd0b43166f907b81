/* speedscope's own JSON format. */
#ifndef ZP_EXPORT_SPEEDSCOPE_H
#define ZP_EXPORT_SPEEDSCOPE_H

#include <stdio.h>

#include "analysis/costs/selection.h"

/* Has one profile for each metric that is above 0. */
void zp_speedscope_write(const zp_selection *selection, FILE *out);

#endif
