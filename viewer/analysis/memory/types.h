/* Allocations grouped by type. Blocks of no known type are grouped by the function that allocated
 * them. */
#ifndef ZP_ANALYSIS_MEMORY_TYPES_H
#define ZP_ANALYSIS_MEMORY_TYPES_H

#include "analysis/costs/ranking.h"
#include "containers/array.h"

typedef enum {
    ZP_TYPE_ALLOCS,
    ZP_TYPE_BYTES,
    ZP_TYPE_PEAK_BYTES,
    ZP_TYPE_LIVE_BLOCKS,
    ZP_TYPE_LIVE_BYTES,
    ZP_TYPE_AMOUNTS
} zp_type_amount;

extern const zp_metric zp_type_metrics[ZP_TYPE_AMOUNTS];

typedef struct {
    ecoprof_string type; /* 0 if unknown */
    ecoprof_id function; /* 0 in a group of all that allocate the type */
    int64_t amounts[ZP_TYPE_AMOUNTS];
} zp_type_group;

typedef struct {
    ZP_ARRAY(zp_type_group) groups;
    zp_ranking top; /* indexes of groups, by their shares of the allocations and of the bytes */
    int64_t allocs, typed_allocs;
} zp_types;

/* A block's function is the one that `selection` charges it to, past any wrappers of malloc. */
zp_types zp_types_find(const zp_selection *selection, bool by_function, size_t limit);
void zp_types_free(zp_types *types);

#endif
