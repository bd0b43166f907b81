/* What the fuzzers of the hand-written DWARF readers share.
 *
 * Some of those readers start from an entry that libdwarf found. libdwarf is not under test, so it
 * reads the fuzzer's own sound debug information, and only the readers get the fuzzed sections. */
#ifndef ZP_TESTS_FUZZ_DWARF_INPUT_H
#define ZP_TESTS_FUZZ_DWARF_INPUT_H

#include <stdlib.h>

#include "writer/base/pool.h"
#include "writer/dwarf/cursor.h"
#include "writer/dwarf/unit.h"

/* A unit's first entry in the fuzzer's own file, which has a list of address ranges. */
typedef struct {
    Elf *elf;
    zp_dwarf_file *file;
    Dwarf_Die root;
} zp_sound_unit;

static inline const zp_sound_unit *zp_find_sound_unit(void) {
    static zp_sound_unit found;
    if (found.root) return &found;
    found.elf = zp_elf_open("/proc/self/exe");
    found.file = zp_dwarf_file_open(found.elf, NULL);
    for (zp_unit_header header; zp_unit_header_next(found.file, &header);) {
        found.root = header.root;
        if (zp_entry_has(header.root, DW_AT_ranges)) return &found;
        dwarf_dealloc_die(header.root);
    }
    abort();
}

/* Takes a two-byte length and then a section from the input. The section is a block of its own, so
 * that AddressSanitizer sees a read past either end. Pass it to zp_free_section. */
static inline zp_byte_view zp_take_section(zp_dwarf_cursor *in) {
    uint64_t size_bytes = zp_dwarf_cursor_fixed(in, 2);
    if (size_bytes > zp_dwarf_cursor_left(in)) size_bytes = zp_dwarf_cursor_left(in);
    if (!size_bytes) return (zp_byte_view){0};
    uint8_t *copy = memcpy(zp_allocate(size_bytes, 1), in->bytes.data + in->at, size_bytes);
    in->at += size_bytes;
    return (zp_byte_view){copy, size_bytes};
}

static inline void zp_free_section(zp_byte_view section) {
    free((void *)section.data);
}

#endif
