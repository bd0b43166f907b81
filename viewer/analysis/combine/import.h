/* Adding one profile to another, which both a merge and a diff do. Each id of the source is
 * translated when it is first met. A caller that knows better what an entry corresponds to writes
 * that into `ids` beforehand. */
#ifndef ZP_ANALYSIS_COMBINE_IMPORT_H
#define ZP_ANALYSIS_COMBINE_IMPORT_H

#include <ecoprof.h>

#include "containers/map.h"

typedef struct {
    ecoprof *target;
    const ecoprof *source;
    ecoprof_id *ids[ECOPROF_KIND_COUNT]; /* the target's id for each of the source's, or 0 so far */
    zp_map functions;                    /* those that the target had at the start, by identity */
} zp_import;

zp_import zp_import_start(ecoprof *target, const ecoprof *source);
void zp_import_end(zp_import *import);

/* Each returns the target's id. */
ecoprof_string zp_import_string(zp_import *import, ecoprof_string id);
ecoprof_id zp_import_function(zp_import *import, ecoprof_id id);

void zp_import_source_lines(zp_import *import);
void zp_import_stacks(zp_import *import);

/* Returns a value of a column as the target needs it. Stacks must have been imported, and threads
 * written into `ids`. */
int64_t zp_import_value(zp_import *import, ecoprof_kind kind, int64_t value);

#endif
