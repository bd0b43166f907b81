/* The zp_target for little-endian aarch64 with 64-bit pointers. */
#include "aarch64.h"

#include <regex.h>
#include <string.h>

extern const unsigned char zp_aarch64_bootstrap[], zp_aarch64_bootstrap_end[];

static bool accepts(const char *triple) {
    bool is_named = strncmp(triple, "aarch64-", strlen("aarch64-")) == 0 ||
                    strncmp(triple, "arm64-", strlen("arm64-")) == 0;
    return is_named && !strstr(triple, "ilp32") && !strstr(triple, "pauthtest");
}

/* Those of <arm_acle.h>, such as __crc32b, and of <arm_neon.h>, such as vmull_high_n_u16. */
static bool names_intrinsic(const char *symbol) {
    static const char pattern[] = "^(_ZL[0-9]+)?(__[a-z]|v[a-z0-9]+"
                                  "(_(n|laneq?|high|low|dup|rot[0-9]+))*"
                                  "_([sufp]|bf|mf)(8|16|32|64|128))";
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0) return false;
    bool matches = regexec(&compiled, symbol, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}

// clang-format off
/* x4 and w5 are the fifth and sixth arguments of zp_probe_table's call_allocator. */
static void write_allocator_thunk(zp_assembly *code, const char *symbol, zp_allocator allocator) {
    zp_assembly_add(code,
        ZP_AARCH64_LANDING_PAD
        ZP_AARCH64_LOAD_FIELD("x16")
        "adrp x17, :got:%2$s\n"
        "ldr x17, [x17, :got_lo12:%2$s]\n"
        "cbnz x16, 1f\n"
        "br x17\n"
        "1: mov x4, x17\n"
        "mov w5, #%3$d\n"
        "br x16",
        offsetof(zp_probe_table, call_allocator), symbol, (int)allocator);
}

/* With the link register undefined, a walk ends in the image, which has no rules for one. */
static const char bootstrap_prologue[] =
    ZP_AARCH64_LANDING_PAD
    ".cfi_undefined x30\n"
    "adrp x3, 1b\n"
    ZP_AARCH64_ADDRESS("x3", ZP_BOOTSTRAP_LINKS_SYMBOL);
// clang-format on

const zp_target zp_aarch64_target = {
    .name = "aarch64",
    .multiarch = "aarch64-linux-gnu",
    .mark_words = 2, /* one could fill a gap among the saved registers, which are above it */
    .accepts = accepts,
    .names_intrinsic = names_intrinsic,
    .write_allocator_thunk = write_allocator_thunk,
    .calls = &zp_aarch64_calls,
    .quick_calls = &zp_aarch64_quick_calls,
    .copies = &zp_aarch64_copies,
    .bootstrap = {bootstrap_prologue, zp_aarch64_bootstrap, zp_aarch64_bootstrap_end},
};
