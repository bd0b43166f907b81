/* Finds files by build id in the places that the user has named: folders, and then a server. */
#ifndef ZP_WRITER_DEBUG_SEARCH_H
#define ZP_WRITER_DEBUG_SEARCH_H

#include "containers/map.h"
#include "writer/base/elf_file.h"
#include "writer/base/pool.h"
#include "zprof_writer.h"

/* All zero finds nothing. */
typedef struct {
    const zp_symbol_places *places;
    bool is_indexed;
    zp_pool pool;
    ZP_ARRAY(struct zp_listed_file) files;
    zp_map by_id; /* a hash of the id -> 1 + the index of the richest file that has it */
} zp_debug_search;

/* A file with that id and with symbols or debug information, or NULL. Sets its `path`. */
Elf *zp_debug_search_find(zp_debug_search *self, zp_byte_view id, const char **path);
void zp_debug_search_free(zp_debug_search *self);

#endif
