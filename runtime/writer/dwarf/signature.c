/* Reduces each type of a signature to its shape: how many pointers lead to what. */
#include "writer/dwarf/signature.h"

enum { MAX_TYPE_LINKS = 16 };

typedef struct {
    enum { BASE_UNREADABLE, BASE_VOID, BASE_BYTE, BASE_INTEGER, BASE_OTHER } base;
    unsigned pointers;
} type_shape;

static int base_of(Dwarf_Die type) {
    if (zp_entry_tag(type) != DW_TAG_base_type) return BASE_OTHER;
    uint64_t encoding = zp_entry_number(type, DW_AT_encoding);
    if (encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char) return BASE_BYTE;
    return encoding == DW_ATE_signed || encoding == DW_ATE_unsigned ? BASE_INTEGER : BASE_OTHER;
}

/* 0 if the type is described in another file. */
static Dwarf_Off type_offset(Dwarf_Die entry) {
    Dwarf_Attribute attribute;
    if (dwarf_attr(entry, DW_AT_type, &attribute, NULL) != DW_DLV_OK) return 0;
    Dwarf_Off offset = zp_attribute_number(attribute);
    dwarf_dealloc_attribute(attribute);
    return offset;
}

static type_shape shape_of(const zp_dwarf_file *file, Dwarf_Die typed) {
    type_shape shape = {zp_entry_has(typed, DW_AT_type) ? BASE_UNREADABLE : BASE_VOID, 0};
    Dwarf_Off offset = type_offset(typed);
    for (int i = 0; i < MAX_TYPE_LINKS && offset; i++) {
        Dwarf_Die type = zp_entry_at(file, offset);
        if (!type) break;
        Dwarf_Half tag = zp_entry_tag(type);
        shape.pointers += tag == DW_TAG_pointer_type;
        offset = 0;
        if (tag != DW_TAG_pointer_type && tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
            tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type)
            shape.base = base_of(type);
        else if (!zp_entry_has(type, DW_AT_type))
            shape.base = BASE_VOID;
        else
            offset = type_offset(type);
        dwarf_dealloc_die(type);
    }
    return shape;
}

/* Parameters come first among a function's children, after those of its template. */
static bool has_parameter(const zp_dwarf_file *file, Dwarf_Die function, type_shape wanted) {
    bool is_found = false;
    Dwarf_Die child = zp_entry_first_child(function);
    for (; child && !is_found; child = zp_entry_next(file, child)) {
        Dwarf_Half tag = zp_entry_tag(child);
        if (tag == DW_TAG_template_type_parameter) continue;
        if (tag != DW_TAG_formal_parameter) break;
        type_shape shape = shape_of(file, child);
        /* A shared file holds the commonest types, such as size_t. */
        is_found = shape.pointers == wanted.pointers &&
                   (shape.base == wanted.base || shape.base == BASE_UNREADABLE);
    }
    if (child) dwarf_dealloc_die(child);
    return is_found;
}

zp_result_kind zp_signature_result(const zp_dwarf_file *file, Dwarf_Die function) {
    if (!zp_entry_has(function, DW_AT_type) && !zp_entry_has(function, DW_AT_prototyped))
        return ZP_RESULT_UNKNOWN;
    type_shape result = shape_of(file, function);
    if (result.base == BASE_UNREADABLE) return ZP_RESULT_UNKNOWN;
    if (result.pointers == 1 && result.base == BASE_VOID)
        return has_parameter(file, function, (type_shape){BASE_INTEGER, 0}) ? ZP_RESULT_MEMORY
                                                                            : ZP_RESULT_BYTES;
    if (result.pointers == 1 && result.base == BASE_BYTE) return ZP_RESULT_BYTES;
    const char *name = zp_entry_text(function, DW_AT_name);
    bool may_fill_in = name && strcasestr(name, "alloc");
    return may_fill_in && has_parameter(file, function, (type_shape){BASE_VOID, 2})
               ? ZP_RESULT_BYTES
               : ZP_RESULT_OTHER;
}
