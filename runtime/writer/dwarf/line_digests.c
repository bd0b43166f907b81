/* The MD5 of each source file, which clang puts in the header of a DWARF 5 line table. libdwarf
 * gives it only after decoding every row, so the header is read here. */
#include "writer/dwarf/cursor.h"
#include "writer/dwarf/unit.h"

enum { DIGEST_BYTES = 16 };

static bool skip_value(zp_dwarf_cursor *in, uint64_t form, size_t offset_bytes) {
    switch (form) {
    case DW_FORM_string:
        while (zp_dwarf_cursor_fixed(in, 1)) continue;
        return true;
    case DW_FORM_udata:
        zp_dwarf_cursor_unsigned(in);
        return true;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
        in->at += offset_bytes;
        return true;
    case DW_FORM_data1:
    case DW_FORM_data2:
        in->at += form == DW_FORM_data1 ? 1 : 2;
        return true;
    case DW_FORM_data16:
        in->at += DIGEST_BYTES;
        return true;
    default:
        return false;
    }
}

/* A list is the kinds and forms of its fields, and then its entries. */
static bool read_list(zp_dwarf_cursor *in, size_t offset_bytes, zp_line_table *table) {
    uint64_t kinds[UINT8_MAX], forms[UINT8_MAX], field_count = zp_dwarf_cursor_fixed(in, 1);
    for (size_t i = 0; i < field_count; i++) {
        kinds[i] = zp_dwarf_cursor_unsigned(in);
        forms[i] = zp_dwarf_cursor_unsigned(in);
    }
    for (uint64_t left = zp_dwarf_cursor_unsigned(in); left && field_count; left--)
        for (size_t i = 0; i < field_count; i++) {
            if (!zp_dwarf_cursor_left(in)) return false;
            if (table && kinds[i] == DW_LNCT_MD5 && zp_dwarf_cursor_left(in) >= DIGEST_BYTES)
                ZP_PUSH(&table->digests, in->bytes.data + in->at);
            if (!skip_value(in, forms[i], offset_bytes)) return false;
        }
    return true;
}

void zp_line_digests_read(zp_line_table *table, zp_byte_view header, size_t offset_bytes) {
    zp_dwarf_cursor in = {header, 0};
    if (!read_list(&in, offset_bytes, NULL) || !read_list(&in, offset_bytes, table))
        table->digests.count = 0;
}
