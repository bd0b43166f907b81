/* libdwarf's entries and attributes as plain values, where an error reads as absence. */
#include <string.h>

#include "writer/dwarf/unit.h"

bool zp_unit_header_next(zp_dwarf_file *file, zp_unit_header *header) {
    Dwarf_Unsigned length, type_offset, next;
    Dwarf_Off abbreviations;
    Dwarf_Half version, address_bytes, length_bytes, extension_bytes, type;
    Dwarf_Sig8 id = {0};
    while (dwarf_next_cu_header_d(file->debug, true, &length, &version, &abbreviations,
                                  &address_bytes, &length_bytes, &extension_bytes, &id,
                                  &type_offset, &next, &type, NULL) == DW_DLV_OK) {
        if (type == DW_UT_type || type == DW_UT_split_type) continue;
        *header = (zp_unit_header){.version = version,
                                   .offset_bytes = length_bytes,
                                   .abbreviations_offset = abbreviations};
        memcpy(&header->split_id, &id, sizeof header->split_id);
        if (dwarf_siblingof_b(file->debug, NULL, true, &header->root, NULL) == DW_DLV_OK)
            return true;
    }
    return false;
}

Dwarf_Die zp_entry_at(const zp_dwarf_file *file, Dwarf_Off offset) {
    Dwarf_Die entry;
    return dwarf_offdie_b(file->debug, offset, true, &entry, NULL) == DW_DLV_OK ? entry : NULL;
}

Dwarf_Die zp_entry_first_child(Dwarf_Die entry) {
    Dwarf_Die child;
    return dwarf_child(entry, &child, NULL) == DW_DLV_OK ? child : NULL;
}

Dwarf_Die zp_entry_next(const zp_dwarf_file *file, Dwarf_Die entry) {
    Dwarf_Die next;
    if (dwarf_siblingof_b(file->debug, entry, true, &next, NULL) != DW_DLV_OK) next = NULL;
    dwarf_dealloc_die(entry);
    return next;
}

Dwarf_Off zp_entry_offset(Dwarf_Die entry) {
    Dwarf_Off offset;
    return dwarf_dieoffset(entry, &offset, NULL) == DW_DLV_OK ? offset : 0;
}

Dwarf_Half zp_entry_tag(Dwarf_Die entry) {
    Dwarf_Half tag;
    return dwarf_tag(entry, &tag, NULL) == DW_DLV_OK ? tag : 0;
}

bool zp_entry_has(Dwarf_Die entry, Dwarf_Half name) {
    Dwarf_Bool has = false;
    return dwarf_hasattr(entry, name, &has, NULL) == DW_DLV_OK && has;
}

zp_byte_view zp_entry_expression(Dwarf_Die entry, Dwarf_Half name) {
    Dwarf_Attribute attribute;
    if (dwarf_attr(entry, name, &attribute, NULL) != DW_DLV_OK) return (zp_byte_view){0};
    Dwarf_Half form = 0;
    Dwarf_Unsigned size_bytes = 0;
    Dwarf_Ptr data = NULL;
    dwarf_whatform(attribute, &form, NULL);
    if (form == DW_FORM_exprloc) dwarf_formexprloc(attribute, &size_bytes, &data, NULL);
    dwarf_dealloc_attribute(attribute);
    return (zp_byte_view){data, data ? size_bytes : 0};
}

uint64_t zp_attribute_number(Dwarf_Attribute attribute) {
    Dwarf_Half form = 0;
    Dwarf_Unsigned number = 0;
    Dwarf_Signed signed_number = 0;
    dwarf_whatform(attribute, &form, NULL);
    switch (form) {
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata:
    case DW_FORM_ref_addr:
    case DW_FORM_sec_offset:
        return dwarf_global_formref(attribute, &number, NULL) == DW_DLV_OK ? number : 0;
    case DW_FORM_addr:
        return dwarf_formaddr(attribute, &number, NULL) == DW_DLV_OK ? number : 0;
    case DW_FORM_addrx:
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
        return dwarf_get_debug_addr_index(attribute, &number, NULL) == DW_DLV_OK ? number : 0;
    case DW_FORM_sdata:
    case DW_FORM_implicit_const:
        dwarf_formsdata(attribute, &signed_number, NULL);
        return (uint64_t)signed_number;
    case DW_FORM_ref_sig8:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
        return 0;
    default:
        return dwarf_formudata(attribute, &number, NULL) == DW_DLV_OK ? number : 0;
    }
}

uint64_t zp_entry_number(Dwarf_Die entry, Dwarf_Half name) {
    Dwarf_Attribute attribute;
    if (dwarf_attr(entry, name, &attribute, NULL) != DW_DLV_OK) return 0;
    uint64_t number = zp_attribute_number(attribute);
    dwarf_dealloc_attribute(attribute);
    return number;
}

const char *zp_entry_text(Dwarf_Die entry, Dwarf_Half name) {
    Dwarf_Attribute attribute;
    if (dwarf_attr(entry, name, &attribute, NULL) != DW_DLV_OK) return NULL;
    char *text;
    /* For a string in a dwz file that it lacks, libdwarf gives a placeholder. */
    if (dwarf_formstring(attribute, &text, NULL) != DW_DLV_OK ||
        strncmp(text, ZP_DWARF_PLACEHOLDER, strlen(ZP_DWARF_PLACEHOLDER)) == 0)
        text = NULL;
    dwarf_dealloc_attribute(attribute);
    return text;
}
