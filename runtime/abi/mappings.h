/* The program's own mappings, in cells of ZP_CELL_MAPPING.
 *
 * Such a cell has the heap's counters. `allocated` grows when pages become its key's, and
 * `released` when they are unmapped, replaced, remapped or change their kind. The counts are of
 * those changes, so only the bytes balance. As with the heap, another thread releases in a cell of
 * its own. */
#ifndef ZP_ABI_MAPPINGS_H
#define ZP_ABI_MAPPINGS_H

/* A cell's detail. */
typedef enum {
    ZP_MAPPING_ANONYMOUS,
    ZP_MAPPING_BREAK, /* from sbrk or brk */
    ZP_MAPPING_FILE,
    ZP_MAPPING_RESERVED, /* anonymous, and PROT_NONE */
    ZP_MAPPING_KIND_COUNT,
} zp_mapping_kind;

#endif
