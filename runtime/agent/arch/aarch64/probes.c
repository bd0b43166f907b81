#include "machine/probes.h"

#include <sys/auxv.h>

/* The kernel's headers may be older than these. */
#define HARDWARE_SVE (1ul << 22)
#define HARDWARE2_SME (1ul << 23)

/* For vectors.S: 1 if the processor has SVE, plus 2 if it has SME. */
uint32_t zp_scalable_features;

void zp_probes_measure_registers(void) {
    zp_scalable_features = (getauxval(AT_HWCAP) & HARDWARE_SVE ? 1u : 0) |
                           (getauxval(AT_HWCAP2) & HARDWARE2_SME ? 2u : 0);
}

#define LONGEST_PROBE 48
#define INDEX_SITES 0xf8717a10 /* ldr x16, [x16, x17, lsl #3] */

/* How many instructions a `cbz x16` goes forward, if that could be to a probe's end; or 0. */
static size_t skip_of(uint32_t instruction) {
    size_t distance = instruction >> 5 & 0x7ffff;
    return (instruction & 0xff00001f) == 0xb4000010 && distance <= LONGEST_PROBE ? distance : 0;
}

/* A probe starts `adrp x16, table; ldr x16, [x16]; cbz x16, end`. Only a copy's goes on to index
 * the thread's sites. */
bool zp_code_is_copy_probe(zp_code code, uintptr_t pc) {
    const uint32_t *here = (const uint32_t *)pc;
    if (pc % sizeof *here || pc + (LONGEST_PROBE + 1) * sizeof *here > code.end) return false;
    for (const uint32_t *test = here + 1;
         test + LONGEST_PROBE > here && (uintptr_t)test >= code.start; test--) {
        const uint32_t *end = test + skip_of(*test);
        for (const uint32_t *inside = test; end > here && inside < end; inside++)
            if (*inside == INDEX_SITES) return true;
    }
    return false;
}
