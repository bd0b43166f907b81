/* A bounded reader over unwind data. After a read past the end it has failed, and gives zeros. */
#ifndef ZP_AGENT_READER_H
#define ZP_AGENT_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *next, *end;
    bool failed;
} zp_reader;

/* Splits off the next `size` bytes. */
static inline zp_reader zp_read_part(zp_reader *in, uint64_t size) {
    if (in->failed || size > (size_t)(in->end - in->next)) {
        in->failed = true;
        in->next = in->end;
        return *in;
    }
    in->next += size;
    return (zp_reader){in->next - size, in->next, false};
}

static inline uint64_t zp_read_fixed(zp_reader *in, size_t size) {
    zp_reader field = zp_read_part(in, size);
    uint64_t value = 0;
    while (field.end > field.next) value = value << 8 | *--field.end;
    return value;
}

static inline uint64_t zp_read_leb(zp_reader *in, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = zp_read_fixed(in, 1);
        value |= (byte & 0x7f) << shift;
        if (byte & 0x80) continue;
        if (is_signed && byte & 0x40 && shift + 7 < 64) value |= UINT64_MAX << (shift + 7);
        return value;
    }
    in->failed = true;
    return 0;
}

static inline uint64_t zp_read_uleb(zp_reader *in) {
    return zp_read_leb(in, false);
}

/* In two's complement, so that arithmetic on damaged data wraps and is still defined. */
static inline uint64_t zp_read_sleb(zp_reader *in) {
    return zp_read_leb(in, true);
}

#endif
