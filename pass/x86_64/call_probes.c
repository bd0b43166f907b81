/* The x86-64 instructions of the call probes (abi/calls.h). A call along a path that the thread has
 * taken before is counted inline. Anything else goes to the agent, through a stub. */
#include "x86_64.h"

#include "abi/probes.h"

#include <stdio.h>
#include <string.h>

#define QUOTED(text) #text
#define AT(offset) QUOTED(offset)

static_assert(offsetof(zp_probe_table, calls.thread_offset) == 0, "the probes load it from there");
#define LOAD_THREAD                                                                                \
    "movq " ZP_TABLE_SYMBOL "(%rip), %r11\n"                                                       \
    "testq %r11, %r11\n"
#define POSITION "%fs:" AT(ZP_CALL_THREAD_POSITION) "(%r11)"
#define CALL_STUB(probe) "callq " ZP_SYMBOL_PREFIX "call_" probe "\n"
#define SCRATCH "~{rcx},~{r11},~{flags}"

// clang-format off
/* $2 is the function, $3 its id, $4 the offset of its slot and $5 its weight. */
static const char enter_code[] =
    LOAD_THREAD
    "jz 1f\n"
    "movq " POSITION ", %r10\n"
    "movslq ${4:c}(%r10), %rax\n"
    "addq %r10, %rax\n"
    "movabsq $3, %rcx\n"
    "xorq %fs:" AT(ZP_CALL_THREAD_SALT) "(%r11), %rcx\n"
    "cmpq %rcx, " AT(ZP_CALL_NODE_KEY) "(%rax)\n"
    "je 2f\n"
    "1: leaq ${2:c}(%rip), %rcx\n"
    CALL_STUB("enter")
    "jmp 3f\n"
    "2: movq " AT(ZP_CALL_NODE_COUNTERS) "(%rax), %rcx\n"
    "addq $5, " AT(ZP_CALL_COUNTERS_CALLS) "(%rcx)\n"
    "movq %rsp, " AT(ZP_CALL_NODE_FRAME) "(%rax)\n"
    "movq %rax, " POSITION "\n"
    "3:";

static const char move_code[] =
    LOAD_THREAD
    "jnz 1f\n"
    "movq $0, %rax\n"
    CALL_STUB("move")
    "jmp 2f\n"
    "1: movq $0, " POSITION "\n"
    "2:";

static const char move_to_root_code[] =
    "xorl %eax, %eax\n"
    CALL_STUB("move");

static const char locate_code[] =
    LOAD_THREAD
    "jnz 1f\n"
    CALL_STUB("locate")
    "jmp 2f\n"
    "1: movq " POSITION ", %rax\n"
    "2:";
// clang-format on

static LLVMValueRef build_probe(zp_unit *unit, LLVMTypeRef result, const char *code,
                                const char *constraints, LLVMValueRef *arguments, unsigned count) {
    return zp_ir_build_probe(unit, result, code, constraints, arguments, count, true);
}

/* An attribute tells a probe from other assembly, and stays with it through the optimizer. */
#define ENTRY_LABEL "zprof-entry"
#define MOVE_LABEL "zprof-move"

static void add_label(zp_unit *unit, LLVMValueRef probe, const char *label) {
    LLVMAddCallSiteAttribute(
        probe, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(unit->context, label, (unsigned)strlen(label), "", 0));
}

static bool has_label(LLVMValueRef instruction, const char *label) {
    return LLVMIsACallInst(instruction) &&
           LLVMGetCallSiteStringAttribute(instruction, LLVMAttributeFunctionIndex, label,
                                          (unsigned)strlen(label));
}

static bool read_entry(LLVMValueRef instruction, zp_entry_probe *entry) {
    if (!has_label(instruction, ENTRY_LABEL)) return false;
    *entry = (zp_entry_probe){LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1),
                              LLVMGetOperand(instruction, 2), LLVMGetOperand(instruction, 3)};
    return true;
}

static LLVMValueRef read_move(LLVMValueRef instruction) {
    return has_label(instruction, MOVE_LABEL) ? LLVMGetOperand(instruction, 0) : NULL;
}

static zp_positions enter(zp_unit *unit, const zp_call_function *function, LLVMValueRef constant) {
    size_t slot_offset = ZP_CALL_NODE_CHILDREN + function->slot * sizeof(int32_t);
    LLVMValueRef arguments[] = {
        constant,
        LLVMConstInt(unit->i64, function->id, false),
        LLVMConstInt(unit->i32, slot_offset, false),
        LLVMConstInt(unit->i32, function->weight, false),
    };
    LLVMTypeRef fields[] = {unit->i64, unit->i64};
    LLVMValueRef pair = build_probe(unit, LLVMStructTypeInContext(unit->context, fields, 2, false),
                                    enter_code, "={r10},={rax},i,i,i,i," SCRATCH, arguments, 4);
    add_label(unit, pair, ENTRY_LABEL);
    LLVMValueRef caller = LLVMBuildExtractValue(unit->builder, pair, 0, "");
    return (zp_positions){caller, LLVMBuildExtractValue(unit->builder, pair, 1, "")};
}

static void move(zp_unit *unit, LLVMValueRef position) {
    add_label(unit,
              build_probe(unit, unit->nothing, move_code, "r,~{rax},~{r10}," SCRATCH, &position, 1),
              MOVE_LABEL);
}

static void move_to_root(zp_unit *unit) {
    build_probe(unit, unit->nothing, move_to_root_code, "~{rax},~{r10}," SCRATCH, NULL, 0);
}

static LLVMValueRef locate(zp_unit *unit) {
    return build_probe(unit, unit->i64, locate_code, "={rax},~{r10}," SCRATCH, NULL, 0);
}

static void add_stub(zp_unit *unit, const char *name, size_t routine_offset) {
    if (LLVMGetNamedFunction(unit->module, name)) return;
    char assembly[256];
    snprintf(assembly, sizeof assembly,
             "movq " ZP_TABLE_SYMBOL "+%zu(%%rip), %%r11\n"
             "testq %%r11, %%r11\n"
             "jz 1f\n"
             "jmpq *%%r11\n"
             "1: leaq " ZP_TABLE_SYMBOL "+%zu(%%rip), %%rax\n"
             "movq %%rax, %%r10\n"
             "retq",
             routine_offset, offsetof(zp_probe_table, calls.nowhere));
    zp_ir_assembly_function(unit, name, LLVMFunctionType(unit->nothing, NULL, 0, false), assembly);
}

/* Where calls cannot be light it enters, and gives a node under which nothing is ever found. */
static void add_count_stub(zp_unit *unit) {
    const char *name = ZP_SYMBOL_PREFIX "call_count";
    if (LLVMGetNamedFunction(unit->module, name)) return;
    char assembly[256];
    snprintf(assembly, sizeof assembly,
             "movq " ZP_TABLE_SYMBOL "+%zu(%%rip), %%r11\n"
             "testq %%r11, %%r11\n"
             "jz 1f\n"
             "jmpq *%%r11\n"
             "1: callq " ZP_SYMBOL_PREFIX "call_enter\n"
             "leaq " ZP_TABLE_SYMBOL "+%zu(%%rip), %%rax\n"
             "retq",
             offsetof(zp_probe_table, calls.count), offsetof(zp_probe_table, calls.nowhere));
    zp_ir_assembly_function(unit, name, LLVMFunctionType(unit->nothing, NULL, 0, false), assembly);
}

static void add_stubs(zp_unit *unit) {
    zp_ir_table(unit);
    add_stub(unit, ZP_SYMBOL_PREFIX "call_enter", offsetof(zp_probe_table, calls.enter));
    add_stub(unit, ZP_SYMBOL_PREFIX "call_move", offsetof(zp_probe_table, calls.move));
    add_stub(unit, ZP_SYMBOL_PREFIX "call_locate", offsetof(zp_probe_table, calls.locate));
    add_count_stub(unit);
}

const zp_target_calls zp_x86_64_calls = {enter,     move,       move_to_root, locate,
                                         add_stubs, read_entry, read_move};
