/* The aarch64 instructions of the copy probes (abi/copies.h). The agent's probes.c knows them by
 * their use of x16 and x17. */
#include "aarch64.h"

#define TABLE(field) offsetof(zp_probe_table, copies.field)

/* The walk keeps v8 to v15, and all of the scalable registers. */
#define SCRATCH                                                                                    \
    "~{q0},~{q1},~{q2},~{q3},~{q4},~{q5},~{q6},~{q7},~{q16},~{q17},~{q18},~{q19},~{q20},~{q21},"   \
    "~{q22},~{q23},~{q24},~{q25},~{q26},~{q27},~{q28},~{q29},~{q30},~{q31},"                       \
    "~{x14},~{x15},~{x16},~{x17},~{lr},~{cc}"

static_assert(offsetof(zp_copy_thread, sites) == 0, "the probe reads it with no offset");
static_assert(offsetof(zp_copy_counters, counted) == 0 && offsetof(zp_tally, count) == 0 &&
                  offsetof(zp_cell, copy) % 16 == 0,
              "an exclusive pair has no offset, and must be aligned");

// clang-format off
/* Leaves the zp_copy_thread's address in x16, or jumps to the probe's end if there is no agent. */
static void write_find_thread(zp_assembly *code) {
    zp_assembly_add(code,
        ZP_AARCH64_LOAD_FIELD("x16")
        "cbz x16, 3f\n"
        "mrs x17, tpidr_el0\n"
        "add x16, x17, x16\n",
        TABLE(thread_offset));
}

/* The site's number is at label 4, so it is new wherever the optimizer has copied this code. The
 * exclusive store fails if a signal handler has run, which may have counted at the same site. */
static void write_count(zp_assembly *code, const char *site, const char *length) {
    zp_assembly_add(code,
        "ldr x16, [x16]\n"
        "adrp x17, 4f\n"
        "ldr w17, [x17, :lo12:4f]\n"
        "ldr x16, [x16, x17, lsl #3]\n"
        "cbz x16, 2f\n"
        "ldr w17, [x16, #%2$zu]\n"
        "sub w17, w17, #1\n"
        "str w17, [x16, #%2$zu]\n"
        "tbz w17, #31, 1f\n"
        "2: " ZP_AARCH64_ADDRESS("x14", "%3$s")
        "mov x15, %4$s\n"
        ZP_AARCH64_ADDRESS("x17", "4f")
        ZP_AARCH64_LOAD_FIELD("x16")
        "blr x16\n"
        "b 3f\n"
        "1: ldxp x14, x15, [x16]\n"
        "add x14, x14, #1\n"
        "add x15, x15, %4$s\n"
        "stxp w17, x14, x15, [x16]\n"
        "cbnz w17, 1b\n"
        ".pushsection .bss\n"
        ".balign 4\n"
        "4: .zero 4\n"
        ".popsection\n"
        "3:",
        TABLE(walk), offsetof(zp_copy_counters, skips), site, length);
}
// clang-format on

/* A site whose length is a large constant needs no test, since no walk ever grants it skips. */
static LLVMValueRef bytewise(zp_unit *unit, LLVMValueRef site, LLVMValueRef length) {
    zp_assembly code = {0};
    write_find_thread(&code);
    if (!LLVMIsAConstantInt(length))
        zp_assembly_add(&code, "cmp $1, #%d\nb.hs 2f\n", ZP_COPY_LARGE_BYTES);
    write_count(&code, "${0:c}", "$1");
    return zp_ir_build_probe(unit, unit->nothing, code.text, "i,r," SCRATCH,
                             (LLVMValueRef[]){site, length}, 2, true);
}

static LLVMValueRef begin(zp_unit *unit, LLVMValueRef site, LLVMValueRef length) {
    zp_assembly code = {0};
    zp_assembly_add(&code, "mov $0, #0\n");
    write_find_thread(&code);
    zp_assembly_add(&code,
                    "ldr $0, [x16, #%1$zu]\n"
                    "mov x17, sp\n"
                    "cmp $0, x17\n"
                    "b.hs 3f\n"
                    "str x17, [x16, #%1$zu]\n",
                    offsetof(zp_copy_thread, outermost));
    write_count(&code, "${1:c}", "$2");
    return zp_ir_build_probe(unit, unit->i64, code.text, "=&r,i,r," SCRATCH,
                             (LLVMValueRef[]){site, length}, 2, true);
}

static LLVMValueRef end(zp_unit *unit, LLVMValueRef begun) {
    zp_assembly code = {0};
    write_find_thread(&code);
    zp_assembly_add(&code, "str $0, [x16, #%zu]\n3:", offsetof(zp_copy_thread, outermost));
    return zp_ir_build_probe(unit, unit->nothing, code.text, "r,~{x16},~{x17}", &begun, 1, false);
}

const zp_target_copies zp_aarch64_copies = {bytewise, begin, end};
