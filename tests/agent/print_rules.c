/* Reads addresses in libc from stdin, and prints the agent's rule for each as readelf would. */
#include "core/unwind/eh_frame.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void print_rule(zp_rule rule) {
    static const char *const registers[] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp",
                                            "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
    if (rule.kind == ZP_RULE_FRAME_POINTER)
        puts("rbp+16 -16");
    else if (rule.kind >= ZP_RULE_REGISTER)
        printf("%s%+d %d\n", registers[rule.kind - ZP_RULE_REGISTER], rule.offset,
               rule.fp_slot * 8);
    else
        puts("other");
}

int main(void) {
    struct dl_find_object libc;
    if (_dl_find_object(dlsym(RTLD_NEXT, "puts"), &libc) != 0) return 1;
    zp_unwind_data data = {libc.dlfo_map_start, libc.dlfo_map_end, libc.dlfo_eh_frame};
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        uintptr_t function, address = (uintptr_t)data.start + strtoul(line, NULL, 16);
        print_rule(zp_eh_frame_rule(&data, address, &function));
    }
}
