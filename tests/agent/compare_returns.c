/* Reads addresses of instructions in libc from stdin. For each that has a plain rule in the unwind
 * tables, prints whether reading the code finds the same frame, another, or none. */
#include "core/unwind/eh_frame.h"
#include "machine/returns.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_same_frame(const zp_return *found, zp_rule rule) {
    if (found->registers[ZP_REGISTER_SP].offsets[0] != rule.offset) return false;
    if (!ZP_HAS_LINK_REGISTER) return true;
    const zp_formula *link = &found->registers[ZP_REGISTER_LINK % ZP_REGISTER_COUNT];
    int64_t offset = zp_return_offset(rule.return_place);
    /* Once the code has loaded it again, the register is as good as the stack. */
    return link->loads ? link->offsets[0] == rule.offset + offset : link->base == ZP_REGISTER_LINK;
}

int main(void) {
    struct dl_find_object libc;
    if (_dl_find_object(dlsym(RTLD_NEXT, "puts"), &libc) != 0) return 1;
    zp_unwind_data data = {libc.dlfo_map_start, libc.dlfo_map_end, libc.dlfo_eh_frame};
    zp_code code = {(uintptr_t)data.start, (uintptr_t)data.end};
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        uintptr_t function, address = code.start + strtoul(line, NULL, 16);
        bool is_in_call = zp_code_follows_call(code, address);
        zp_rule rule = zp_eh_frame_rule(&data, address - is_in_call, &function);
        if (rule.kind != ZP_RULE_REGISTER + ZP_REGISTER_SP) continue;
        zp_return found;
        const zp_formula *cfa = &found.registers[ZP_REGISTER_SP];
        if (!zp_code_find_return(code, address, is_in_call, &found))
            printf("none %s", line);
        else if (cfa->base == ZP_REGISTER_SP && !cfa->loads)
            printf("%s %s", is_same_frame(&found, rule) ? "same" : "another", line);
    }
}
