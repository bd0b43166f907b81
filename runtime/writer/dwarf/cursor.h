/* Bounded reads of a section's bytes. Past the end every read gives 0, which ends DWARF's lists. */
#ifndef ZP_WRITER_DWARF_CURSOR_H
#define ZP_WRITER_DWARF_CURSOR_H

#include "writer/base/elf_file.h"

typedef struct {
    zp_byte_view bytes;
    uint64_t at;
} zp_dwarf_cursor;

static inline uint64_t zp_dwarf_cursor_left(const zp_dwarf_cursor *in) {
    return in->at < in->bytes.size_bytes ? in->bytes.size_bytes - in->at : 0;
}

static inline uint64_t zp_dwarf_cursor_fixed(zp_dwarf_cursor *in, size_t size_bytes) {
    uint64_t value = 0;
    if (zp_dwarf_cursor_left(in) < size_bytes) {
        in->at = in->bytes.size_bytes;
        return 0;
    }
    memcpy(&value, in->bytes.data + in->at, size_bytes);
    in->at += size_bytes;
    return value;
}

static inline uint64_t zp_dwarf_cursor_leb128(zp_dwarf_cursor *in, bool is_signed) {
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; (byte & 0x80) && shift < 64; shift += 7) {
        byte = zp_dwarf_cursor_fixed(in, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
}

static inline uint64_t zp_dwarf_cursor_unsigned(zp_dwarf_cursor *in) {
    return zp_dwarf_cursor_leb128(in, false);
}

#endif
