/* The input is a .debug_abbrev and a .debug_info section, each after its length. Whatever they
 * hold, every step through the entries moves forward and stays inside the unit. */
#include "dwarf_input.h"

/* Returns where the walk ends. */
static Dwarf_Off walk(const zp_outline *outline, Dwarf_Off at, bool skips_children) {
    for (uint64_t end = outline->bytes.size_bytes; at < end;) {
        Dwarf_Off before = at;
        zp_outline_entry entry;
        if (zp_outline_next(outline, &at, &entry)) {
            if (entry.offset != before) abort();
            if (skips_children) zp_outline_skip(outline, &at, &entry);
        }
        if (at <= before || at > end) abort();
    }
    return at;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { FIRST_ENTRY_DWARF4 = 11, FIRST_ENTRY_DWARF5 = 12 };
    const zp_sound_unit *sound = zp_find_sound_unit();
    zp_dwarf_cursor in = {{data, size}, 0};
    zp_dwarf_file file = {.debug = sound->file->debug};
    file.abbreviations = zp_take_section(&in);
    file.entries = zp_take_section(&in);

    zp_outline outline = {0};
    zp_outline_open(&outline, &file, zp_entry_offset(sound->root), 0);
    const Dwarf_Off starts[] = {0, FIRST_ENTRY_DWARF4, FIRST_ENTRY_DWARF5};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (walk(&outline, starts[i], false) != walk(&outline, starts[i], true)) abort();
    zp_outline_entry entry;
    if (zp_outline_next(&outline, &(Dwarf_Off){UINT64_MAX}, &entry)) abort();

    zp_outline_close(&outline);
    zp_free_section(file.abbreviations);
    zp_free_section(file.entries);
    return 0;
}
