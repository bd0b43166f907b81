/* gcc gives a lambda neither a name nor a symbol in debug information. Its symbols number the
 * lambdas of a scope in the order of the source, and so does this. */
#include "writer/base/files.h"
#include "writer/dwarf/unit.h"

/* Its line and column as one number, or 0 if the entry is no lambda's class. */
static uint64_t lambda_position(const zp_unit *unit, Dwarf_Off offset) {
    Dwarf_Die entry = zp_entry_at(unit->entries, offset);
    if (!entry) return 0;
    bool is_lambda = false;
    if (zp_entry_tag(entry) == DW_TAG_structure_type && !zp_entry_has(entry, DW_AT_name))
        for (Dwarf_Die member = zp_entry_first_child(entry); member;
             member = zp_entry_next(unit->entries, member)) {
            const char *name = zp_entry_text(member, DW_AT_name);
            is_lambda |= name && zp_entry_has(member, DW_AT_artificial) &&
                         (zp_starts_with(name, "operator()") || strstr(name, "<lambda>"));
        }
    uint64_t line = zp_entry_number(entry, DW_AT_decl_line);
    uint64_t column = zp_entry_number(entry, DW_AT_decl_column);
    dwarf_dealloc_die(entry);
    return is_lambda ? (line << 32) + column + 1 : 0;
}

unsigned zp_lambda_number(zp_entry_place class, Dwarf_Off holder) {
    uint64_t own = lambda_position(class.unit, class.offset);
    unsigned number = own != 0;
    for (size_t i = 0; own && i < class.unit->nesting.count; i++) {
        const zp_nesting *sibling = &class.unit->nesting.items[i];
        uint64_t other =
            sibling->parent == holder ? lambda_position(class.unit, sibling->entry) : 0;
        number += other && (other < own || (other == own && sibling->entry < class.offset));
    }
    return number;
}
