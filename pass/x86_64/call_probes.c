/* The x86-64 instructions of the call probes (abi/calls.h). A call along a path that the thread has
 * taken before is counted inline. Anything else goes to the agent, through a stub. */
#include "x86_64.h"

#include "abi/probes.h"

static_assert(offsetof(zp_probe_table, calls.thread_offset) == 0, "the probes load it from there");
#define LOAD_THREAD                                                                                \
    "movq " ZP_TABLE_SYMBOL "(%rip), %r11\n"                                                       \
    "testq %r11, %r11\n"
#define POSITION "%fs:" ZP_AT(ZP_CALL_THREAD_POSITION) "(%r11)"
#define CALL_STUB(probe) "callq " ZP_CALL_STUB(probe) "\n"
#define SCRATCH "~{rcx},~{r11},~{flags}"

// clang-format off
static const char enter_code[] =
    LOAD_THREAD
    "jz 1f\n"
    "movq " POSITION ", %r10\n"
    "movslq ${4:c}(%r10), %rax\n"
    "addq %r10, %rax\n"
    "movabsq $3, %rcx\n"
    "xorq %fs:" ZP_AT(ZP_CALL_THREAD_SALT) "(%r11), %rcx\n"
    "cmpq %rcx, " ZP_AT(ZP_CALL_NODE_KEY) "(%rax)\n"
    "je 2f\n"
    "1: leaq ${2:c}(%rip), %rcx\n"
    CALL_STUB("enter")
    "jmp 3f\n"
    "2: movq " ZP_AT(ZP_CALL_NODE_COUNTERS) "(%rax), %rcx\n"
    "addq $5, " ZP_AT(ZP_CALL_COUNTERS_CALLS) "(%rcx)\n"
    "movq %rsp, " ZP_AT(ZP_CALL_NODE_FRAME) "(%rax)\n"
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

static void write_stub(zp_assembly *code, size_t routine_offset, bool must_enter) {
    zp_assembly_add(code,
                    "movq " ZP_TABLE_SYMBOL "+%zu(%%rip), %%r11\n"
                    "testq %%r11, %%r11\n"
                    "jz 1f\n"
                    "jmpq *%%r11\n"
                    "1: %sleaq " ZP_TABLE_SYMBOL "+%zu(%%rip), %%rax\n"
                    "%sretq",
                    routine_offset, must_enter ? CALL_STUB("enter") : "",
                    offsetof(zp_probe_table, calls.nowhere), must_enter ? "" : "movq %rax, %r10\n");
}

const zp_target_calls zp_x86_64_calls = {
    .enter = {enter_code, "={r10},={rax},i,i,i,i," SCRATCH},
    .move = {move_code, "r,~{rax},~{r10}," SCRATCH},
    .move_to_root = {move_to_root_code, "~{rax},~{r10}," SCRATCH},
    .locate = {locate_code, "={rax},~{r10}," SCRATCH},
    .write_stub = write_stub,
};
