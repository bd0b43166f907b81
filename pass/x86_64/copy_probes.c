/* The x86-64 instructions of the copy probes (abi/copies.h). Most copies are counted inline. Now
 * and then the probe calls the agent, which walks the stack. */
#include "x86_64.h"

#include "abi/probes.h"

#include <string.h>

#define TABLE(field) offsetof(zp_probe_table, copies.field)
#define COUNTER(field) offsetof(zp_copy_counters, field)

/* The walk is C and calls libc, which may use any vector register that the processor has. */
#define TEN(name, tens)                                                                            \
    "~{" name tens "0},~{" name tens "1},~{" name tens "2},~{" name tens "3},~{" name tens "4},"   \
    "~{" name tens "5},~{" name tens "6},~{" name tens "7},~{" name tens "8},~{" name tens "9},"
#define SCRATCH                                                                                    \
    TEN("xmm", "")                                                                                 \
    TEN("xmm", "1")                                                                                \
    TEN("xmm", "2")                                                                                \
    "~{xmm30},~{xmm31},~{k0},~{k1},~{k2},~{k3},~{k4},~{k5},~{k6},~{k7},"                           \
    "~{rax},~{r10},~{r11},~{flags}"

/* Leaves the thread's offset in r11, or jumps to the probe's end if there is no agent. */
static void write_find_thread(zp_assembly *code) {
    zp_assembly_add(code,
                    "movq " ZP_TABLE_SYMBOL "+%zu(%%rip), %%r11\n"
                    "testq %%r11, %%r11\n"
                    "jz 3f\n",
                    TABLE(thread_offset));
}

/* Each copy that the optimizer makes of this code defines a number of its own, at label 4. */
static void write_count(zp_assembly *code, const char *site, const char *length,
                        bool may_be_large) {
    if (may_be_large) zp_assembly_add(code, "cmpq $$%d, %s\njae 2f\n", ZP_COPY_LARGE_BYTES, length);
    zp_assembly_add(code,
                    "movq %%fs:%zu(%%r11), %%r11\n"
                    "movl 4f(%%rip), %%eax\n"
                    "movq (%%r11,%%rax,8), %%rax\n"
                    "testq %%rax, %%rax\n"
                    "jz 2f\n"
                    "decl %zu(%%rax)\n"
                    "jns 1f\n",
                    offsetof(zp_copy_thread, sites), COUNTER(skips));
    zp_assembly_add(code,
                    "2: leaq %s(%%rip), %%rax\n"
                    "movq %s, %%r10\n"
                    "leaq 4f(%%rip), %%r11\n"
                    "callq *" ZP_TABLE_SYMBOL "+%zu(%%rip)\n"
                    "jmp 3f\n",
                    site, length, TABLE(walk));
    zp_assembly_add(code,
                    "1: incq %zu(%%rax)\n"
                    "addq %s, %zu(%%rax)\n"
                    ".pushsection .bss\n"
                    ".balign 4\n"
                    "4: .zero 4\n"
                    ".popsection\n",
                    COUNTER(counted.count), length, COUNTER(counted.bytes));
}

static LLVMValueRef build_probe(zp_unit *unit, LLVMTypeRef result, const zp_assembly *code,
                                const char *constraints, LLVMValueRef *arguments, unsigned count) {
    bool makes_calls = strstr(code->text, "callq");
    return zp_ir_build_probe(unit, result, code->text, constraints, arguments, count, makes_calls);
}

/* A constant that no instruction can hold has to come in a register, like a variable. */
static bool fits_instruction(LLVMValueRef length) {
    return LLVMIsAConstantInt(length) && LLVMConstIntGetZExtValue(length) <= INT32_MAX;
}

static LLVMValueRef bytewise(zp_unit *unit, LLVMValueRef site, LLVMValueRef length) {
    zp_assembly code = {0};
    bool is_fixed = fits_instruction(length);
    write_find_thread(&code);
    write_count(&code, "${0:c}", "$1", !is_fixed);
    zp_assembly_add(&code, "3:");
    LLVMValueRef arguments[] = {site, length};
    return build_probe(unit, unit->nothing, &code, is_fixed ? "i,i," SCRATCH : "i,r," SCRATCH,
                       arguments, 2);
}

static LLVMValueRef begin(zp_unit *unit, LLVMValueRef site, LLVMValueRef length) {
    zp_assembly code = {0};
    zp_assembly_add(&code, "xorl ${0:k}, ${0:k}\n");
    write_find_thread(&code);
    zp_assembly_add(&code,
                    "movq %%fs:%1$zu(%%r11), $0\n"
                    "cmpq %%rsp, $0\n"
                    "jae 3f\n"
                    "movq %%rsp, %%fs:%1$zu(%%r11)\n",
                    offsetof(zp_copy_thread, outermost));
    write_count(&code, "${1:c}", "$2", false);
    zp_assembly_add(&code, "3:");
    LLVMValueRef arguments[] = {site, length};
    return build_probe(unit, unit->i64, &code,
                       fits_instruction(length) ? "=&r,i,i," SCRATCH : "=&r,i,r," SCRATCH,
                       arguments, 2);
}

static LLVMValueRef end(zp_unit *unit, LLVMValueRef begun) {
    zp_assembly code = {0};
    write_find_thread(&code);
    zp_assembly_add(&code, "movq $0, %%fs:%zu(%%r11)\n3:", offsetof(zp_copy_thread, outermost));
    return build_probe(unit, unit->nothing, &code, "r,~{r11},~{flags}", &begun, 1);
}

const zp_target_copies zp_x86_64_copies = {bytewise, begin, end};
