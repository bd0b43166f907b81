/* A snapshot's blocks, added up in several ways, and what changed between two such sums. */
#ifndef ZP_ANALYSIS_HEAP_SUMS_H
#define ZP_ANALYSIS_HEAP_SUMS_H

#include "analysis/heap/view.h"
#include "containers/strings.h"

typedef struct {
    int64_t blocks, bytes;
} zp_heap_amount;

/* All its blocks, whatever the filters. */
zp_heap_amount zp_snapshot_total(const ecoprof_snapshot *snapshot);

/* Fills one amount for each ecoprof_node_state. */
void zp_heap_sum_states(const zp_heap_view *view, zp_heap_amount amounts[ECOPROF_STATE_COUNT]);

typedef struct {
    char *name; /* whole */
    zp_heap_amount amount;
    int64_t retained_bytes; /* by type only: what would go if all of that type went */
} zp_heap_sum;

/* No two have the same name, and the most bytes come first. */
typedef ZP_ARRAY(zp_heap_sum) zp_heap_sums;

zp_heap_sums zp_heap_sum_types(zp_heap_view *view);

/* A block's holder is the variable and field, such as "cache.table", where its shortest path
 * starts. */
typedef struct {
    zp_strings names; /* two may be the same; the first is for blocks that no path reaches */
    uint32_t *of_block;
} zp_holders;

zp_holders zp_holders_find(zp_heap_view *view);
void zp_holders_free(zp_holders *holders);

zp_heap_sums zp_heap_sum_holders(zp_heap_view *view);
/* By type and holder at once. A name has the two on two lines. */
zp_heap_sums zp_heap_sum_pairs(zp_heap_view *view);

/* `after` less `before`, without the names that did not change. They may be of different profiles.
 */
zp_heap_sums zp_heap_growth(const zp_heap_sums *before, const zp_heap_sums *after);

void zp_heap_sums_free(zp_heap_sums *sums);

typedef struct {
    ecoprof_id stack;
    uint32_t origin; /* one of those that it stands for */
    zp_heap_amount direct, indirect;
} zp_leak_site;

typedef ZP_ARRAY(zp_leak_site) zp_leak_sites;

/* The leaks by their stack's group and their type. Those with direct leaks come first, since the
 * others go with them. Free the items. */
zp_leak_sites zp_heap_sum_leaks(const zp_heap_view *view, const zp_groups *stacks);

#endif
