/* The input is an .eh_frame_hdr followed by its .eh_frame. Its last two bytes pick an address.
 * The same bytes are then read as code. */
#include "core/unwind/eh_frame.h"
#include "machine/returns.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool load_anything(void *stack, uintptr_t address, uintptr_t *word) {
    (void)stack;
    *word = ~address;
    return address % 3;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 2) return 0;
    zp_unwind_data data = {.start = bytes, .end = bytes + size - 2, .header = bytes};
    uintptr_t address = (uintptr_t)bytes - (bytes[size - 2] | (uintptr_t)bytes[size - 1] << 8);
    uintptr_t function = UINTPTR_MAX;
    zp_rule rule = zp_eh_frame_rule(&data, address, &function);
    /* The walk indexes registers by the kind, and reads the code from `function` on. */
    if (rule.kind >= ZP_RULE_REGISTER + ZP_REGISTER_COUNT) abort();
    if (rule.kind != ZP_RULE_MISSING && function > address) abort();
    zp_registers frame = {.known = 0xf0f8, .load = load_anything};
    zp_eh_frame_unwind(&data, address, &frame);
    zp_code code = {(uintptr_t)data.start, (uintptr_t)data.end};
    uintptr_t inside = code.start + bytes[size - 2];
    zp_code_find_return(code, inside, zp_code_follows_call(code, inside), &(zp_return){0});
    return 0;
}
