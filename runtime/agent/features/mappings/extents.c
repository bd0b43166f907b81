#include "features/mappings/extents.h"

#include "base/memory.h"
#include "core/unwind/digest.h"

#define NODES_AT_ONCE 8192

typedef struct zp_extent_node {
    zp_extent extent;
    struct zp_extent_node *lower, *higher;
} node;

static uint64_t priority_of(const node *any) {
    return zp_mix(zp_mix(0, (uintptr_t)any), 0);
}

static node *take_node(zp_extents *extents) {
    node *taken = extents->unused;
    if (taken) {
        extents->unused = taken->lower;
        return taken;
    }
    if (extents->fresh == extents->fresh_end) {
        taken = zp_memory_map(NODES_AT_ONCE * sizeof *taken, ZP_WIPED_ON_FORK);
        if (!taken) return NULL;
        extents->fresh = taken;
        extents->fresh_end = taken + NODES_AT_ONCE;
    }
    return extents->fresh++;
}

static node **link_towards(node *from, uintptr_t start) {
    return start < from->extent.start ? &from->lower : &from->higher;
}

bool zp_extents_add(zp_extents *extents, zp_extent extent) {
    node *added = take_node(extents), **link = &extents->root;
    if (!added) return false;
    added->extent = extent;
    while (*link && priority_of(*link) > priority_of(added))
        link = link_towards(*link, extent.start);
    /* The subtree whose place it takes is split into its two children. */
    node **lower = &added->lower, **higher = &added->higher;
    for (node *rest = *link; rest;) {
        node ***side = rest->extent.start < extent.start ? &lower : &higher;
        **side = rest;
        *side = link_towards(rest, extent.start);
        rest = **side;
    }
    *lower = *higher = NULL;
    *link = added;
    return true;
}

void zp_extents_remove(zp_extents *extents, uintptr_t start) {
    node **link = &extents->root;
    while (*link && (*link)->extent.start != start) link = link_towards(*link, start);
    node *removed = *link;
    if (!removed) return;
    node *lower = removed->lower, *higher = removed->higher;
    while (lower && higher) {
        node **first = priority_of(lower) > priority_of(higher) ? &lower : &higher;
        *link = *first;
        link = link_towards(*first, start);
        *first = *link;
    }
    *link = lower ? lower : higher;
    removed->lower = extents->unused;
    extents->unused = removed;
}

bool zp_extents_find(const zp_extents *extents, uintptr_t start, uintptr_t end, zp_extent *found) {
    const node *lowest = NULL;
    for (const node *at = extents->root; at; at = at->extent.end > start ? at->lower : at->higher)
        if (at->extent.end > start) lowest = at;
    if (!lowest || start >= end || lowest->extent.start >= end) return false;
    *found = lowest->extent;
    return true;
}
