#include "machine/frames.h"

#include "abi/probes.h"

#include <string.h>

/* The instruction is `movq $ZP_MARK_UNSET, offset(%rbp)`. */
int32_t zp_code_find_mark(uintptr_t function, uintptr_t address) {
    static const uint8_t short_form[] = {0x48, 0xc7, 0x45}, long_form[] = {0x48, 0xc7, 0x85};
    const int32_t unset = ZP_MARK_UNSET;
    const uint8_t *code = (const uint8_t *)function;
    size_t size = address - function;
    if (size > ZP_MARK_SEARCH_BYTES) size = ZP_MARK_SEARCH_BYTES;
    for (size_t at = 4; at + sizeof unset <= size; at++) {
        if (memcmp(code + at, &unset, sizeof unset) != 0) continue;
        int32_t offset = 0;
        if (memcmp(code + at - 4, short_form, 3) == 0)
            offset = code[at - 1] - 256;
        else if (at >= 7 && memcmp(code + at - 7, long_form, 3) == 0)
            memcpy(&offset, code + at - 4, sizeof offset);
        return offset;
    }
    return 0;
}
