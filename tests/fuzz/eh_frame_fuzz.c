/* The input is an .eh_frame_hdr followed by its .eh_frame. Its last two bytes pick an address. */
#include "core/unwind/eh_frame.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 2) return 0;
    zp_unwind_data data = {.start = bytes, .end = bytes + size - 2, .header = bytes};
    uintptr_t address = (uintptr_t)bytes - (bytes[size - 2] | (uintptr_t)bytes[size - 1] << 8);
    uintptr_t function = UINTPTR_MAX;
    zp_rule rule = zp_eh_frame_rule(&data, address, &function);
    /* The walk indexes registers by the kind, and reads the code from `function` on. */
    if (rule.kind >= ZP_RULE_REGISTER + ZP_REGISTER_COUNT) abort();
    if (rule.kind != ZP_RULE_MISSING && function > address) abort();
    return 0;
}
