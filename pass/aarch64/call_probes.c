/* The aarch64 instructions of the call probes (abi/calls.h), as they are before tuning. */
#include "aarch64.h"

#define LOAD_OFFSET ZP_AARCH64_LOAD("x16", ZP_TABLE_SYMBOL)
#define CALL_STUB(probe) "bl " ZP_CALL_STUB(probe) "\n"

// clang-format off
/* The position is set before the count, so that a signal handler's calls count at other nodes. */
static const char enter_code[] =
    ZP_AARCH64_ADDRESS("x13", "${2:c}")
    LOAD_OFFSET
    "cbz x16, 1f\n"
    "mrs x17, tpidr_el0\n"
    "add x16, x17, x16\n"
    "ldp x15, x17, [x16]\n"
    "ldrsw x14, [x15, #${4:c}]\n"
    "add x14, x15, x14\n"
    "ldr x12, [x13]\n"
    "eor x17, x17, x12\n"
    "ldr x12, [x14]\n"
    "cmp x12, x17\n"
    "b.eq 2f\n"
    "1: " CALL_STUB("enter")
    "b 3f\n"
    "2: mov x17, sp\n"
    "str x17, [x14, #" ZP_AT(ZP_CALL_NODE_FRAME) "]\n"
    "str x14, [x16]\n"
    "ldr x17, [x14, #" ZP_AT(ZP_CALL_NODE_COUNTERS) "]\n"
    "ldr x12, [x17]\n"
    "add x12, x12, #${5:c}\n"
    "str x12, [x17]\n"
    "3:";

static const char move_code[] =
    LOAD_OFFSET
    "cbnz x16, 1f\n"
    "mov x14, $0\n"
    CALL_STUB("move")
    "b 2f\n"
    "1: mrs x17, tpidr_el0\n"
    "str $0, [x17, x16]\n"
    "2:";

static const char locate_code[] =
    LOAD_OFFSET
    "cbnz x16, 1f\n"
    CALL_STUB("locate")
    "b 2f\n"
    "1: mrs x17, tpidr_el0\n"
    "ldr x14, [x17, x16]\n"
    "2:";

static const char enter_from_stub_code[] =
    "stp x29, x30, [sp, #-16]!\n"
    ".cfi_def_cfa_offset 16\n"
    ".cfi_offset x29, -16\n"
    ".cfi_offset x30, -8\n"
    "mov x29, sp\n"
    CALL_STUB("enter")
    "ldp x29, x30, [sp], #16\n"
    ".cfi_def_cfa_offset 0\n"
    ".cfi_restore x29\n"
    ".cfi_restore x30\n";

static void write_stub(zp_assembly *code, size_t routine_offset, bool must_enter) {
    zp_assembly_add(code,
        ZP_AARCH64_LANDING_PAD
        ZP_AARCH64_LOAD_FIELD("x16")
        "cbz x16, 1f\n"
        "br x16\n"
        "1:\n%2$s"
        ZP_AARCH64_ADDRESS("x14", ZP_TABLE_SYMBOL "+%3$zu")
        "%4$sret",
        routine_offset, must_enter ? enter_from_stub_code : "",
        offsetof(zp_probe_table, calls.nowhere), must_enter ? "" : "mov x15, x14\n");
}
// clang-format on

const zp_target_calls zp_aarch64_calls = {
    .enter = {enter_code, "={x15},={x14},i,i,i,i," ZP_AARCH64_STUB_SCRATCH},
    .move = {move_code, "r,~{x14},~{x15}," ZP_AARCH64_STUB_SCRATCH},
    .move_to_root = {"mov x14, #0\n" CALL_STUB("move"), "~{x14},~{x15}," ZP_AARCH64_STUB_SCRATCH},
    .locate = {locate_code, "={x14},~{x15}," ZP_AARCH64_STUB_SCRATCH},
    .write_stub = write_stub,
};
