#include "machine/probes.h"

#include <cpuid.h>
#include <string.h>

#define XSAVE_LEAF 13
#define XSAVE_LEGACY_BYTES 576
#define XSAVE_LAST_VECTOR_PART 7

/* What call_probes.S needs to save them all, or 0 if the processor has no XSAVE. */
uint64_t zp_saved_state_bytes;

static uint64_t measure_state_bytes(void) {
    unsigned size, offset, features, unused;
    __cpuid(1, unused, unused, features, unused);
    if (!(features & bit_OSXSAVE)) return 0;
    uint64_t end = XSAVE_LEGACY_BYTES;
    for (unsigned part = 2; part <= XSAVE_LAST_VECTOR_PART; part++) {
        __cpuid_count(XSAVE_LEAF, part, size, offset, unused, unused);
        if (offset + size > end) end = offset + size;
    }
    return end;
}

void zp_probes_measure_registers(void) {
    zp_saved_state_bytes = measure_state_bytes();
}

/* A probe starts `mov table(%rip), %r11; test %r11, %r11; jz end`. Only a copy's goes on to load
 * r11 from %fs:(%r11). */
bool zp_code_is_copy_probe(zp_code code, uintptr_t pc) {
    enum { LOAD_BYTES = 7, OPENING_BYTES = 12 };
    for (size_t back = LOAD_BYTES; back < OPENING_BYTES + INT8_MAX; back++) {
        const uint8_t *probe = (const uint8_t *)pc - back;
        if (pc - back < code.start || pc + OPENING_BYTES + INT8_MAX > code.end) return false;
        if (memcmp(probe, "\x4c\x8b\x1d", 3) != 0 ||
            memcmp(probe + LOAD_BYTES, "\x4d\x85\xdb\x74", 4) != 0)
            continue;
        size_t size = OPENING_BYTES + (probe[OPENING_BYTES - 1] & INT8_MAX);
        for (size_t at = OPENING_BYTES; back < size && at < size; at++)
            if (memcmp(probe + at, "\x64\x4d\x8b\x1b", 4) == 0) return true;
        return false;
    }
    return false;
}
