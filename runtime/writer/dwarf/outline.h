/* Steps through a unit's entries for their tags and nesting alone. libdwarf allocates for each
 * entry and reads a subtree again to find its sibling, which took half of the writer's time; so it
 * is asked only about the few entries that matter. */
#ifndef ZP_WRITER_DWARF_OUTLINE_H
#define ZP_WRITER_DWARF_OUTLINE_H

#include "containers/array.h"
#include "containers/map.h"
#include "writer/dwarf/library.h"

typedef struct {
    zp_dwarf_file *file;
    zp_byte_view bytes; /* the section of entries, up to the end of the unit */
    ZP_ARRAY(struct zp_abbreviation) abbreviations;
    zp_map odd_codes; /* a code that is not 1 + its index -> that */
    ZP_ARRAY(struct zp_skip) skips;
    uint8_t offset_bytes, reference_bytes;
} zp_outline;

typedef struct {
    Dwarf_Off offset;
    Dwarf_Half tag;
    bool has_children, has_addresses;
} zp_outline_entry;

/* Prepares a zeroed outline for the unit whose first entry is at `root`. If that cannot be read,
 * the outline has no entries. */
void zp_outline_open(zp_outline *self, zp_dwarf_file *file, Dwarf_Off root,
                     uint64_t abbreviations_offset);
void zp_outline_close(zp_outline *self);

/* Reads the entry at `*at`, and moves that to its first child or else to what follows it. Returns
 * false after the last of a list of siblings. Damage ends the unit and sets the file's had_error.
 */
bool zp_outline_next(const zp_outline *self, Dwarf_Off *at, zp_outline_entry *entry);

/* Moves `*at` past the descendants of the entry that has just been read. */
void zp_outline_skip(const zp_outline *self, Dwarf_Off *at, const zp_outline_entry *entry);

#endif
