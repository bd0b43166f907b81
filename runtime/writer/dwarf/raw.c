/* The parts of DWARF that are read from the sections' own bytes, because libdwarf's versions
 * disagree on them: address ranges (above all those of split units), and abbreviations. */
#include "writer/dwarf/cursor.h"
#include "writer/dwarf/unit.h"

static uint64_t indexed_address(const zp_unit *unit, uint64_t index) {
    zp_dwarf_cursor in = {unit->info->file->addresses, unit->addresses_base + index * 8};
    return zp_dwarf_cursor_fixed(&in, 8);
}

static void add_dwarf4_ranges(const zp_unit *unit, uint64_t offset, zp_address_ranges *ranges,
                              uint64_t value) {
    zp_dwarf_cursor in = {unit->info->file->ranges, offset};
    for (uint64_t base = unit->base_address, is_discarded = false;;) {
        uint64_t low = zp_dwarf_cursor_fixed(&in, 8), high = zp_dwarf_cursor_fixed(&in, 8);
        if (!low && !high) return;
        if (low == UINT64_MAX) {
            base = high;
            is_discarded = base == 1;
        } else if (!is_discarded) {
            zp_address_ranges_add(ranges, base + low, base + high, value);
        }
    }
}

static void add_dwarf5_ranges(const zp_unit *unit, zp_dwarf_cursor in, zp_address_ranges *ranges,
                              uint64_t value) {
    uint64_t base = unit->base_address;
    for (bool is_discarded = false;;) {
        uint64_t kind = zp_dwarf_cursor_fixed(&in, 1), low, high;
        if (kind == DW_RLE_end_of_list || kind > DW_RLE_start_length) return;
        if (kind == DW_RLE_offset_pair) {
            low = base + zp_dwarf_cursor_unsigned(&in);
            high = base + zp_dwarf_cursor_unsigned(&in);
            if (!is_discarded) zp_address_ranges_add(ranges, low, high, value);
            continue;
        }
        bool is_indexed = kind < DW_RLE_offset_pair;
        low = is_indexed ? indexed_address(unit, zp_dwarf_cursor_unsigned(&in))
                         : zp_dwarf_cursor_fixed(&in, 8);
        if (kind == DW_RLE_base_addressx || kind == DW_RLE_base_address) {
            base = low;
            is_discarded = base == 0 || base == UINT64_MAX;
            continue;
        }
        if (kind == DW_RLE_startx_length || kind == DW_RLE_start_length)
            high = low + zp_dwarf_cursor_unsigned(&in);
        else
            high = is_indexed ? indexed_address(unit, zp_dwarf_cursor_unsigned(&in))
                              : zp_dwarf_cursor_fixed(&in, 8);
        zp_address_ranges_add(ranges, low, high, value);
    }
}

static bool read_attribute(Dwarf_Die entry, Dwarf_Half name, Dwarf_Half *form, uint64_t *number) {
    Dwarf_Attribute attribute;
    if (dwarf_attr(entry, name, &attribute, NULL) != DW_DLV_OK) return false;
    *form = 0;
    dwarf_whatform(attribute, form, NULL);
    *number = zp_attribute_number(attribute);
    dwarf_dealloc_attribute(attribute);
    return true;
}

static bool is_address_index(Dwarf_Half form) {
    return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
           (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

uint64_t zp_entry_low_address(const zp_unit *unit, Dwarf_Die entry) {
    Dwarf_Half form;
    uint64_t number;
    if (!read_attribute(entry, DW_AT_low_pc, &form, &number)) return 0;
    return is_address_index(form) ? indexed_address(unit, number) : number;
}

static void add_listed_ranges(const zp_unit *unit, Dwarf_Half form, uint64_t number,
                              zp_address_ranges *ranges, uint64_t value) {
    if (unit->version < 5) {
        bool is_split = unit->entries != unit->info->file;
        add_dwarf4_ranges(unit, number + (is_split ? unit->ranges_base : 0), ranges, value);
        return;
    }
    zp_dwarf_cursor in = {unit->entries->range_lists, number};
    if (form == DW_FORM_rnglistx) {
        size_t offset_bytes = unit->offset_bytes == 8 ? 8 : 4;
        in.at = unit->range_lists_base + number * offset_bytes;
        uint64_t offset = zp_dwarf_cursor_fixed(&in, offset_bytes);
        if (!offset) return;
        in.at = unit->range_lists_base + offset;
    }
    add_dwarf5_ranges(unit, in, ranges, value);
}

void zp_entry_add_ranges(const zp_unit *unit, Dwarf_Die entry, zp_address_ranges *ranges,
                         uint64_t value) {
    Dwarf_Half form;
    uint64_t number;
    if (read_attribute(entry, DW_AT_high_pc, &form, &number)) {
        uint64_t low = zp_entry_low_address(unit, entry);
        if (is_address_index(form))
            number = indexed_address(unit, number);
        else if (form != DW_FORM_addr)
            number += low;
        zp_address_ranges_add(ranges, low, number, value);
    } else if (read_attribute(entry, DW_AT_ranges, &form, &number)) {
        add_listed_ranges(unit, form, number, ranges, value);
    }
}

bool zp_abbreviations_are_misread(const zp_dwarf_file *file, uint64_t offset, Dwarf_Half tag) {
    zp_dwarf_cursor in = {file->abbreviations, offset};
    while (zp_dwarf_misreads_three_byte_forms && zp_dwarf_cursor_unsigned(&in)) {
        bool is_wanted = zp_dwarf_cursor_unsigned(&in) == tag || !tag;
        zp_dwarf_cursor_fixed(&in, 1); /* whether it has children */
        for (;;) {
            uint64_t name = zp_dwarf_cursor_unsigned(&in), form = zp_dwarf_cursor_unsigned(&in);
            if (!name && !form) break;
            if (form == DW_FORM_implicit_const) zp_dwarf_cursor_unsigned(&in);
            if (is_wanted && (form == DW_FORM_strx3 || form == DW_FORM_addrx3)) return true;
        }
    }
    return false;
}
