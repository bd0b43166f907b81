/* The confidence interval of a change between repeated runs, in words. */
#ifndef ZP_REPORT_INTERVAL_H
#define ZP_REPORT_INTERVAL_H

#include "analysis/combine/changes.h"

/* "faster: -22.1% to -16.3%", for free(); or NULL if the runs did not vary. */
char *zp_change_interval(zp_metric metric, zp_change change);

#endif
