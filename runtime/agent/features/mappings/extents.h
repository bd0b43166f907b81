/* An ordered set of address ranges that do not overlap, kept in a treap. Its nodes are the agent's
 * private memory. The caller serializes all calls. Each takes O(log n) for each extent it touches.
 */
#ifndef ZP_AGENT_MAPPINGS_EXTENTS_H
#define ZP_AGENT_MAPPINGS_EXTENTS_H

#include "abi/mappings.h"
#include "base/system.h"

typedef struct {
    uintptr_t start, end;
    uint64_t serial; /* later mappings have greater ones */
    uint32_t cell;
    uint8_t kind;           /* a zp_mapping_kind */
    bool may_be_allocators; /* see zp_mappings_add */
} zp_extent;

/* It starts as zero. */
typedef struct {
    struct zp_extent_node *root, *unused;
    struct zp_extent_node *fresh, *fresh_end;
} zp_extents;

/* The extent must overlap no other. Returns false if there is no memory. */
bool zp_extents_add(zp_extents *extents, zp_extent extent);

void zp_extents_remove(zp_extents *extents, uintptr_t start);

/* Finds the lowest extent that overlaps the range, if there is one. */
bool zp_extents_find(const zp_extents *extents, uintptr_t start, uintptr_t end, zp_extent *found);

#endif
