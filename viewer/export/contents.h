/* What the exports of a whole profile share: the metrics that they hold, and functions' names. */
#ifndef ZP_EXPORT_CONTENTS_H
#define ZP_EXPORT_CONTENTS_H

#include "analysis/costs/selection.h"

typedef struct {
    zp_metric metrics[ZP_METRIC_COUNT]; /* the one that a reader should open with is first */
    size_t metric_count;
    char **names; /* of each function: printable, and no longer than tells it from the others */
    size_t name_count;
} zp_export_contents;

/* Has each recorded metric once. Sampled time is ZP_METRIC_CPU, and ZP_METRIC_TIME is there only
 * where calls were timed. */
zp_export_contents zp_export_contents_of(const zp_selection *selection);
void zp_export_contents_free(zp_export_contents *contents);

#endif
