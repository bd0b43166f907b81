#include "machine/probes.h"

#include <cpuid.h>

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
