/* Reads /proc/self/maps. Signal-safe; it needs a free descriptor and 5 kB of stack. */
#ifndef ZP_AGENT_MAPS_H
#define ZP_AGENT_MAPS_H

#include "arch/system.h"

typedef struct {
    uintptr_t start, end;
    bool readable, writable, shared;
    const char *path; /* empty for anonymous memory; valid during the visit */
} zp_region;

/* Visits each region in order of address until `visit` returns false. Returns false if the file
 * cannot be opened. */
bool zp_maps_visit(bool (*visit)(const zp_region *region, void *context), void *context);

#endif
