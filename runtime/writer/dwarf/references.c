/* Follows an attribute to another entry. That may be in another unit, after link-time optimization,
 * or in the file to which dwz has moved what several binaries share. */
#include "writer/dwarf/cursor.h"
#include "writer/dwarf/unit.h"

static zp_entry_place locate(zp_debug_info *info, Dwarf_Off offset) {
    size_t found = 0, end = info->units.count;
    while (end - found > 1) {
        size_t middle = found + (end - found) / 2;
        if (info->units.items[middle].root <= offset)
            found = middle;
        else
            end = middle;
    }
    zp_unit *unit = &info->units.items[found];
    zp_unit_index_functions(unit);
    bool is_readable = unit->entries == info->file && !unit->is_misread;
    return (zp_entry_place){unit, is_readable ? offset : 0};
}

/* libdwarf 20210528 refuses the forms that DWARF 5 has for these. */
static Dwarf_Off read_shared(const zp_unit *unit, Dwarf_Die entry, Dwarf_Attribute attribute,
                             Dwarf_Half form) {
    Dwarf_Off at;
    if (dwarf_attr_offset(entry, attribute, &at, NULL) != DW_DLV_OK) return 0;
    bool is_wide = form == DW_FORM_GNU_ref_alt ? unit->offset_bytes == 8 : form == DW_FORM_ref_sup8;
    return zp_dwarf_cursor_fixed(&(zp_dwarf_cursor){unit->entries->entries, at}, is_wide ? 8 : 4);
}

zp_entry_place zp_entry_follow(zp_unit *unit, Dwarf_Die entry, Dwarf_Half name) {
    Dwarf_Attribute attribute;
    if (dwarf_attr(entry, name, &attribute, NULL) != DW_DLV_OK) return (zp_entry_place){unit, 0};
    Dwarf_Half form = 0;
    dwarf_whatform(attribute, &form, NULL);
    bool is_shared =
        form == DW_FORM_GNU_ref_alt || form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8;
    Dwarf_Off offset = is_shared ? 0 : zp_attribute_number(attribute);
    zp_debug_info *info = is_shared ? unit->info->shared : unit->info;
    if (is_shared && info && info->units.count) offset = read_shared(unit, entry, attribute, form);
    dwarf_dealloc_attribute(attribute);
    if (!offset || (!is_shared && unit->entries != info->file))
        return (zp_entry_place){unit, offset};
    return locate(info, offset);
}
