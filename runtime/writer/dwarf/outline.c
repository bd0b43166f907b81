/* Each abbreviation becomes a few skips: a fixed number of bytes, then one value that tells its own
 * size. */
#include "writer/dwarf/outline.h"

#include <stdlib.h>

#include "writer/dwarf/cursor.h"

enum { ADDRESS_BYTES = 8, VARIES = -1, NO_FORM = 0, FORM_LLVM_ADDRX_OFFSET = 0x2001 };

typedef struct zp_skip {
    uint64_t fixed_bytes;
    uint64_t form; /* NO_FORM in an abbreviation's last skip */
} skip;

typedef struct zp_abbreviation {
    uint64_t code;
    size_t first_skip;
    zp_outline_entry entry;
} abbreviation;

static int fixed_size(const zp_outline *self, uint64_t form) {
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_flag:
    case DW_FORM_data1:
    case DW_FORM_ref1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
        return 2;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
        return 4;
    case DW_FORM_addr:
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_strx1 ... DW_FORM_strx4:
        return 1 + (int)(form - DW_FORM_strx1);
    case DW_FORM_addrx1 ... DW_FORM_addrx4:
        return 1 + (int)(form - DW_FORM_addrx1);
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return self->offset_bytes;
    case DW_FORM_ref_addr:
        return self->reference_bytes;
    default:
        return VARIES;
    }
}

/* Reads what a value says of its size, and returns the bytes left of it; UINT64_MAX if unknown. */
static uint64_t rest_of_value(const zp_outline *self, zp_dwarf_cursor *in, uint64_t form) {
    while (form == DW_FORM_indirect) form = zp_dwarf_cursor_unsigned(in);
    switch (form) {
    case DW_FORM_udata:
    case DW_FORM_sdata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
    case FORM_LLVM_ADDRX_OFFSET:
        while (zp_dwarf_cursor_fixed(in, 1) & 0x80) continue;
        return form == FORM_LLVM_ADDRX_OFFSET ? 4 : 0;
    case DW_FORM_string:
        return strnlen((const char *)in->bytes.data + in->at, zp_dwarf_cursor_left(in)) + 1;
    case DW_FORM_exprloc:
    case DW_FORM_block:
        return zp_dwarf_cursor_unsigned(in);
    case DW_FORM_block1:
        return zp_dwarf_cursor_fixed(in, 1);
    case DW_FORM_block2:
        return zp_dwarf_cursor_fixed(in, 2);
    case DW_FORM_block4:
        return zp_dwarf_cursor_fixed(in, 4);
    default:
        return (uint64_t)fixed_size(self, form);
    }
}

static void read_abbreviation(zp_outline *self, zp_dwarf_cursor *in, uint64_t code) {
    abbreviation added = {.code = code, .first_skip = self->skips.count};
    added.entry.tag = (Dwarf_Half)zp_dwarf_cursor_unsigned(in);
    added.entry.has_children = zp_dwarf_cursor_fixed(in, 1);
    for (uint64_t fixed_bytes = 0, form = DW_FORM_flag; form != NO_FORM;) {
        uint64_t name = zp_dwarf_cursor_unsigned(in);
        form = zp_dwarf_cursor_unsigned(in);
        if (form == DW_FORM_implicit_const) zp_dwarf_cursor_unsigned(in);
        added.entry.has_addresses |= name == DW_AT_high_pc || name == DW_AT_ranges;
        int size_bytes = fixed_size(self, form);
        if (size_bytes == VARIES) ZP_PUSH(&self->skips, (skip){fixed_bytes, form});
        fixed_bytes = size_bytes == VARIES ? 0 : fixed_bytes + size_bytes;
    }
    ZP_PUSH(&self->abbreviations, added);
    if (code != self->abbreviations.count)
        *zp_map_at(&self->odd_codes, code) = self->abbreviations.count;
}

void zp_outline_open(zp_outline *self, zp_dwarf_file *file, Dwarf_Off root,
                     uint64_t abbreviations_offset) {
    self->file = file;
    Dwarf_Die entry;
    if (dwarf_offdie_b(file->debug, root, true, &entry, NULL) != DW_DLV_OK) return;
    Dwarf_Half version = 0, offset_bytes = 0;
    Dwarf_Off start = 0, size_bytes = 0;
    dwarf_get_version_of_die(entry, &version, &offset_bytes);
    dwarf_die_CU_offset_range(entry, &start, &size_bytes, NULL);
    dwarf_dealloc_die(entry);

    self->bytes = file->entries;
    if (start + size_bytes < self->bytes.size_bytes) self->bytes.size_bytes = start + size_bytes;
    self->offset_bytes = (uint8_t)offset_bytes;
    self->reference_bytes = version == 2 ? ADDRESS_BYTES : self->offset_bytes;
    zp_dwarf_cursor in = {file->abbreviations, abbreviations_offset};
    for (uint64_t code; (code = zp_dwarf_cursor_unsigned(&in));) read_abbreviation(self, &in, code);
}

void zp_outline_close(zp_outline *self) {
    free(self->abbreviations.items);
    zp_map_free(&self->odd_codes);
    free(self->skips.items);
}

static const abbreviation *find_abbreviation(const zp_outline *self, uint64_t code) {
    const abbreviation *items = self->abbreviations.items;
    if (code <= self->abbreviations.count && items[code - 1].code == code) return &items[code - 1];
    uint32_t number = zp_map_get(&self->odd_codes, code);
    return number ? &items[number - 1] : NULL;
}

static bool advance(zp_dwarf_cursor *in, uint64_t size_bytes) {
    if (size_bytes > zp_dwarf_cursor_left(in)) return false;
    in->at += size_bytes;
    return true;
}

static bool skip_attributes(const zp_outline *self, zp_dwarf_cursor *in,
                            const abbreviation *shape) {
    for (const skip *next = &self->skips.items[shape->first_skip];; next++) {
        if (!advance(in, next->fixed_bytes)) return false;
        if (next->form == NO_FORM) return true;
        if (!advance(in, rest_of_value(self, in, next->form))) return false;
    }
}

bool zp_outline_next(const zp_outline *self, Dwarf_Off *at, zp_outline_entry *entry) {
    zp_dwarf_cursor in = {self->bytes, *at};
    uint64_t code = zp_dwarf_cursor_unsigned(&in);
    const abbreviation *shape = code ? find_abbreviation(self, code) : NULL;
    bool is_read = shape && skip_attributes(self, &in, shape);
    if (is_read) {
        *entry = shape->entry;
        entry->offset = *at;
    } else if (code) {
        self->file->had_error = true;
        in.at = self->bytes.size_bytes;
    }
    *at = in.at;
    return is_read;
}

void zp_outline_skip(const zp_outline *self, Dwarf_Off *at, const zp_outline_entry *entry) {
    for (size_t depth = entry->has_children; depth > 0;) {
        zp_outline_entry inner;
        depth = zp_outline_next(self, at, &inner) ? depth + inner.has_children : depth - 1;
    }
}
