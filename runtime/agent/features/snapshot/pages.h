/* The scanner's view of the address space: its regions, and which pages are worth reading. */
#ifndef ZP_AGENT_SNAPSHOT_PAGES_H
#define ZP_AGENT_SNAPSHOT_PAGES_H

#include "features/snapshot/scanner.h"

typedef struct {
    zp_range range;
    bool is_readable, is_data; /* data is writable and private */
    bool is_anonymous;         /* private, and with no file; so are the next two */
    bool is_first_stack, is_break;
    bool is_shared_memory; /* writable, and with no file */
} zp_scan_region;

/* Call before the scanner maps any memory of its own. It unmaps the files that the scan has no use
 * for, since a mapping keeps its file open and locked. */
void zp_pages_start(void);

/* In order of address. */
const zp_scan_region *zp_scan_regions(size_t *count);
/* Returns NULL if nothing is mapped there. */
const zp_scan_region *zp_region_at(uintptr_t address);

typedef void zp_range_visitor(zp_range part, void *context);

/* Visits the parts of `range` that may hold anything but zeros, in order. Returns the number of
 * bytes that the program has made unreadable. Any other page that faults reads as zeros. */
size_t zp_pages_visit(zp_range range, zp_range_visitor *visit, void *context);

#endif
