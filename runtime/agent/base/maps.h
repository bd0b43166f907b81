/* Reads /proc/self/maps. Signal-safe; it needs a free descriptor. */
#ifndef ZP_AGENT_MAPS_H
#define ZP_AGENT_MAPS_H

#include "base/system.h"

typedef struct {
    uintptr_t start, end;
    bool readable, writable, shared;
    const char *path; /* empty for anonymous memory; valid during the visit */
} zp_region;

typedef bool zp_region_visitor(const zp_region *region, void *context);

/* Visits each region in order of address until `visit` returns false. Returns false if the file
 * cannot be opened. */
bool zp_maps_visit(zp_region_visitor *visit, void *context);

/* The same, with no mapping of its own that would be among the regions. */
#define ZP_MAPS_BUFFER_BYTES ((size_t)8192)
bool zp_maps_visit_using(char *buffer, zp_region_visitor *visit, void *context);

/* The same for the lines of any file. */
typedef bool zp_line_visitor(const char *line, void *context);
bool zp_lines_visit(const char *path, zp_line_visitor *visit, void *context);

zp_region zp_region_parse(const char *line);

#endif
