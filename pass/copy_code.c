/* Each probe is one piece of inline assembly. It adds no block to the function, the inliner counts
 * it as nothing, and sanitizers cannot see into it. */
#include "copy_code.h"

#include "abi/probes.h"

#include <stdarg.h>
#include <stdio.h>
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

typedef struct {
    char text[1024];
    size_t length;
} probe_code;

__attribute__((format(printf, 2, 3))) static void write_code(probe_code *code, const char *format,
                                                             ...) {
    va_list arguments;
    va_start(arguments, format);
    code->length += (size_t)vsnprintf(code->text + code->length, sizeof code->text - code->length,
                                      format, arguments);
    va_end(arguments);
}

/* Leaves the thread's offset in r11, or jumps to the probe's end if there is no agent. */
static void write_find_thread(probe_code *code) {
    write_code(code,
               "movq " ZP_TABLE_SYMBOL "+%zu(%%rip), %%r11\n"
               "testq %%r11, %%r11\n"
               "jz 3f\n",
               TABLE(thread_offset));
}

/* Each copy that the optimizer makes of this code defines a number of its own, at label 4. */
static void write_count(probe_code *code, const char *site, const char *length, bool may_be_large) {
    if (may_be_large) write_code(code, "cmpq $$%d, %s\njae 2f\n", ZP_COPY_LARGE_BYTES, length);
    write_code(code,
               "movq %%fs:%zu(%%r11), %%r11\n"
               "movl 4f(%%rip), %%eax\n"
               "movq (%%r11,%%rax,8), %%rax\n"
               "testq %%rax, %%rax\n"
               "jz 2f\n"
               "decl %zu(%%rax)\n"
               "jns 1f\n",
               offsetof(zp_copy_thread, sites), COUNTER(skips));
    write_code(code,
               "2: leaq %s(%%rip), %%rax\n"
               "movq %s, %%r10\n"
               "leaq 4f(%%rip), %%r11\n"
               "callq *" ZP_TABLE_SYMBOL "+%zu(%%rip)\n"
               "jmp 3f\n",
               site, length, TABLE(walk));
    write_code(code,
               "1: incq %zu(%%rax)\n"
               "addq %s, %zu(%%rax)\n"
               ".pushsection .bss\n"
               ".balign 4\n"
               "4: .zero 4\n"
               ".popsection\n",
               COUNTER(counted.count), length, COUNTER(counted.bytes));
}

static LLVMValueRef build_probe(zp_unit *unit, LLVMTypeRef result, char *code,
                                const char *constraints, LLVMValueRef *arguments, unsigned count,
                                int inline_cost) {
    LLVMTypeRef parameters[2];
    for (unsigned i = 0; i < count; i++) parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    /* Code that asks for an aligned stack may make calls, so the function uses no red zone. */
    bool calls = strstr(code, "callq");
    LLVMValueRef assembly =
        LLVMGetInlineAsm(type, code, strlen(code), (char *)constraints, strlen(constraints), true,
                         calls, LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(unit->builder, type, assembly, arguments, count, "");
    zp_ir_table(unit);
    zp_ir_make_unobservable(unit, call);
    static const char *const attributes[] = {"nomerge", "nofree", "nosync"};
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++)
        zp_ir_add_attribute(unit, call, attributes[i]);

    static const char key[] = "call-inline-cost";
    char cost[16];
    int digits = snprintf(cost, sizeof cost, "%d", inline_cost);
    LLVMAddCallSiteAttribute(
        call, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(unit->context, key, sizeof key - 1, cost, (unsigned)digits));
    return call;
}

static LLVMValueRef site_constant(zp_unit *unit, uint8_t flags, const char *type) {
    char site[sizeof(zp_copy_site) + ZP_COPY_TYPE_BYTES] = {(char)flags};
    snprintf(site + offsetof(zp_copy_site, type), ZP_COPY_TYPE_BYTES, "%s", type);
    return zp_ir_constant(unit, site, sizeof(zp_copy_site) + strlen(site + 1) + 1, 1);
}

/* A constant that no instruction can hold has to come in a register, like a variable. */
static bool fits_instruction(LLVMValueRef length) {
    return LLVMIsAConstantInt(length) && LLVMConstIntGetZExtValue(length) <= INT32_MAX;
}

void zp_build_bytewise_copy(zp_unit *unit, const char *type, LLVMValueRef length) {
    probe_code code = {0};
    bool is_fixed = fits_instruction(length);
    write_find_thread(&code);
    write_count(&code, "${0:c}", "$1", !is_fixed);
    write_code(&code, "3:");
    LLVMValueRef arguments[] = {site_constant(unit, 0, type),
                                LLVMBuildZExtOrBitCast(unit->builder, length, unit->i64, "")};
    build_probe(unit, unit->nothing, code.text, is_fixed ? "i,i," SCRATCH : "i,r," SCRATCH,
                arguments, 2, 0);
}

LLVMValueRef zp_build_copy_begin(zp_unit *unit, const char *type, uint64_t size_bytes,
                                 bool always_walk) {
    probe_code code = {0};
    write_code(&code, "xorl ${0:k}, ${0:k}\n");
    write_find_thread(&code);
    write_code(&code,
               "movq %%fs:%1$zu(%%r11), $0\n"
               "cmpq %%rsp, $0\n"
               "jae 3f\n"
               "movq %%rsp, %%fs:%1$zu(%%r11)\n",
               offsetof(zp_copy_thread, outermost));
    write_count(&code, "${1:c}", "$2", false);
    write_code(&code, "3:");
    uint8_t flags = ZP_COPY_CONSTRUCTOR | (always_walk ? ZP_COPY_ALWAYS_WALK : 0);
    LLVMValueRef arguments[] = {site_constant(unit, flags, type),
                                LLVMConstInt(unit->i64, size_bytes, false)};
    return build_probe(unit, unit->i64, code.text,
                       fits_instruction(arguments[1]) ? "=&r,i,i," SCRATCH : "=&r,i,r," SCRATCH,
                       arguments, 2, 0);
}

void zp_build_copy_end(zp_unit *unit, LLVMValueRef begun, int inline_cost) {
    probe_code code = {0};
    write_find_thread(&code);
    write_code(&code, "movq $0, %%fs:%zu(%%r11)\n3:", offsetof(zp_copy_thread, outermost));
    build_probe(unit, unit->nothing, code.text, "r,~{r11},~{flags}", &begun, 1, inline_cost);
}
