/* The input is a section of range lists, a .debug_addr and a .debug_abbrev section, each after its
 * length, and then the unit's bases. Whatever they hold, no range that is read is empty. */
#include "dwarf_input.h"

static void check_ranges(const zp_unit *unit, Dwarf_Die entry) {
    zp_address_ranges ranges = {0};
    zp_entry_add_ranges(unit, entry, &ranges, 0);
    zp_address_ranges_sort(&ranges);
    for (size_t i = 0; i < ranges.count; i++)
        if (!zp_address_ranges_find(&ranges, ranges.items[i].low)) abort();
    free(ranges.items);
}

/* The first function of the sound unit, which has a start and a length in place of a list. */
static Dwarf_Die find_function(const zp_sound_unit *sound) {
    static Dwarf_Die entry;
    if (!entry) entry = zp_entry_first_child(sound->root);
    while (entry && !zp_entry_has(entry, DW_AT_high_pc)) entry = zp_entry_next(sound->file, entry);
    if (!entry) abort();
    return entry;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { FIRST_LIST_OFFSET = 12 };
    const zp_sound_unit *sound = zp_find_sound_unit();
    zp_dwarf_cursor in = {{data, size}, 0};
    zp_dwarf_file file = {0};
    file.ranges = file.range_lists = zp_take_section(&in);
    file.addresses = zp_take_section(&in);
    file.abbreviations = zp_take_section(&in);

    /* As a split unit, whose DWARF 4 lists have a base too. With bases of 0 in the input, both
     * versions read the section's first list. */
    zp_dwarf_file split = file;
    zp_unit unit = {.info = &(zp_debug_info){.file = &file}, .entries = &split};
    uint64_t list = zp_entry_number(sound->root, DW_AT_ranges);
    unit.ranges_base = zp_dwarf_cursor_unsigned(&in) - list;
    unit.range_lists_base = zp_dwarf_cursor_unsigned(&in) + FIRST_LIST_OFFSET - list * 4;
    unit.addresses_base = zp_dwarf_cursor_unsigned(&in);
    unit.base_address = zp_dwarf_cursor_unsigned(&in);
    for (unit.version = 4; unit.version <= 5; unit.version++) {
        check_ranges(&unit, sound->root);
        check_ranges(&unit, find_function(sound));
    }
    if (zp_abbreviations_are_misread(&file, 0, DW_TAG_compile_unit) &&
        !zp_abbreviations_are_misread(&file, 0, 0))
        abort();

    zp_free_section(file.ranges);
    zp_free_section(file.addresses);
    zp_free_section(file.abbreviations);
    return 0;
}
