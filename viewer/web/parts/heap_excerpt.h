/* A heap can have far more objects than a page can hold. An excerpt has those that retain most:
 * overall, and of each kind that the page can ask for, with all that leads to them. */
#ifndef ZP_WEB_PARTS_HEAP_EXCERPT_H
#define ZP_WEB_PARTS_HEAP_EXCERPT_H

#include "analysis/heap/sums.h"

typedef struct {
    zp_heap_view view;
    const ecoprof_heap *heap;
    zp_holders holders;
    zp_leak_sites leaks;
    uint32_t *leak_of_block; /* its place among the leaks plus 1, or 0 */
    /* For each block, the index of the first snapshot from which on every one has had it. */
    uint32_t *first_snapshots;
    uint32_t *numbers;              /* for each node, its place among those sent plus 1, or 0 */
    ZP_ARRAY(ecoprof_node_id) sent; /* the root is first */
} zp_heap_excerpt;

zp_heap_excerpt zp_heap_excerpt_of(const zp_selection *selection, size_t snapshot_index);
void zp_heap_excerpt_free(zp_heap_excerpt *self);

#endif
