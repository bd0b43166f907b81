/* The zp_target for x86-64, with the parts that are too small for a file of their own. */
#include "x86_64.h"

#include <string.h>

extern const unsigned char zp_x86_64_bootstrap[], zp_x86_64_bootstrap_end[];

static bool accepts(const char *triple) {
    return strncmp(triple, "x86_64", strlen("x86_64")) == 0 && !strstr(triple, "x32");
}

/* Those of <immintrin.h>. */
static bool names_intrinsic(const char *symbol) {
    return strstr(symbol, "_mm") != NULL;
}

/* r8 and r9 are the fifth and sixth arguments of zp_probe_table's call_allocator. */
static void write_allocator_thunk(zp_assembly *code, const char *symbol, zp_allocator allocator) {
    zp_assembly_add(code,
                    "cmpq $$0, " ZP_TABLE_SYMBOL "+%2$zu(%%rip)\n"
                    "jne 1f\n"
                    "jmpq *%1$s@GOTPCREL(%%rip)\n"
                    "1: movq %1$s@GOTPCREL(%%rip), %%r8\n"
                    "movl $$%3$d, %%r9d\n"
                    "jmpq *" ZP_TABLE_SYMBOL "+%2$zu(%%rip)",
                    symbol, offsetof(zp_probe_table, call_allocator), (int)allocator);
}

/* The image has no unwind rules, so it poses as an outermost frame. */
static const char bootstrap_prologue[] = "endbr64\n"
                                         ".cfi_undefined %rip\n"
                                         "leaq 1b(%rip), %rax\n"
                                         "leaq " ZP_BOOTSTRAP_LINKS_SYMBOL "(%rip), %rcx\n";

const zp_target zp_x86_64_target = {
    .name = "x86-64",
    .multiarch = "x86_64-linux-gnu",
    .mark_words = 1,
    .accepts = accepts,
    .names_intrinsic = names_intrinsic,
    .write_allocator_thunk = write_allocator_thunk,
    .calls = &zp_x86_64_calls,
    .quick_calls = &zp_x86_64_quick_calls,
    .copies = &zp_x86_64_copies,
    .bootstrap = {bootstrap_prologue, zp_x86_64_bootstrap, zp_x86_64_bootstrap_end},
};
