/* libdwarf, the same under its old API (20210528) and its new one (0.4 on).
 *
 * Callers pass NULL for every Dwarf_Error, and must release each object that they get. */
#ifndef ZP_WRITER_DWARF_LIBRARY_H
#define ZP_WRITER_DWARF_LIBRARY_H

#include <dwarf.h>
#include <libdwarf.h>

#include "writer/base/elf_file.h"

/* The debug sections of one ELF file. */
typedef struct {
    Dwarf_Debug debug;
    bool had_error; /* libdwarf refused some of the data */
    zp_byte_view abbreviations, addresses, entries, lines, ranges, range_lists;
} zp_dwarf_file;

/* Where a split unit is: the whole of a .dwo file, or its parts of a package, by DW_SECT_ number.
 */
typedef struct {
    bool is_packaged;
    uint32_t offsets[DW_SECT_RNGLISTS + 1], sizes_bytes[DW_SECT_RNGLISTS + 1];
} zp_split_parts;

/* NULL if `elf`, which must outlive the result, has no debug information that can be read. `split`
 * is NULL for a binary's own. */
zp_dwarf_file *zp_dwarf_file_open(Elf *elf, const zp_split_parts *split);
void zp_dwarf_file_close(zp_dwarf_file *file);

/* Whether this libdwarf takes the three-byte forms of DWARF 5 for four bytes. */
extern const bool zp_dwarf_misreads_three_byte_forms;

#endif
