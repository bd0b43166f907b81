/* Hand-written kernels with no unwind tables, or wrong ones, in the shapes that codecs have. Each
 * leaves an old return address, of `decoy`, where a search of the stack would find it first.
 * routes: plugin preload
 * expect: near(total("time", "main", "encrypts", "pushes"), 60_000, 0.25)
 * expect: near(total("time", "main", "encrypts", "realigns"), 60_000, 0.25)
 * expect: near(total("time", "main", "encrypts", "has_helper", "helper"), 60_000, 0.25)
 * expect: near(total("time", "main", "encrypts", "blank_tables"), 60_000, 0.25)
 * expect: near(total("time", "main", "encrypts", "wrong_tables"), 60_000, 0.25)
 * expect: near(total("time", "main", "encrypts", "dispatches"), 60_000, 0.25)
 * expect: total("allocs", "main", "encrypts", "calls_back", "allocates") == 100
 * expect: total("allocs", "main", "hashes", "calls_back", "allocates") == 200
 * expect: total("time", "decoy") == 0
 * expect: not warns("stack")
 */
#include "case.h"

#define BEGIN(name) ".text\n.type " #name ", @function\n" #name ":\n"
#define FUNCTION(name, body) __asm__(BEGIN(name) body "\n.size " #name ", . - " #name)
#define PLANT_DECOY "lea after_call(%rip), %rcx; mov %rcx, (%rsp);"
#define SPIN "mov $300000, %ecx; 1: imul %rcx, %rbp; dec %ecx; jnz 1b;"

void pushes(void), realigns(void), has_helper(void), blank_tables(void), wrong_tables(void),
    dispatches(void), calls_back(void (*)(void));

FUNCTION(decoy, "call decoy; after_call: ret");
FUNCTION(pushes,
         "push %rbp; push %r12; push %rax;" PLANT_DECOY SPIN "pop %rax; pop %r12; pop %rbp; ret");
FUNCTION(realigns, "push %rbp; mov %rsp, %rax; and $-64, %rsp; sub $192, %rsp;"
                   "mov %rax, 128(%rsp); xor %eax, %eax;" PLANT_DECOY SPIN
                   "pshufd $1, %xmm0, %xmm1; mov 128(%rsp), %rsp; pop %rbp; ret");
FUNCTION(helper, SPIN "ret");
FUNCTION(has_helper,
         "push %rbp; push %rbx; mov %rsp, %rbx; and $-32, %rsp; sub $32, %rsp;" PLANT_DECOY
         "call helper; mov %rbx, %rsp; pop %rbx; pop %rbp; ret");
FUNCTION(blank_tables, ".cfi_startproc; push %rbp; push %rax;" PLANT_DECOY SPIN
                       "pop %rax; pop %rbp; ret; .cfi_endproc");
FUNCTION(wrong_tables, ".cfi_startproc; push %rbp; .cfi_adjust_cfa_offset 8; push $0; push $0;" SPIN
                       "add $16, %rsp; pop %rbp; ret; .cfi_endproc");
FUNCTION(dispatches, "push %rbp; push %rax;" PLANT_DECOY "lea 2f(%rip), %rdx;" SPIN
                     "jmp *%rdx; 2: pop %rax; pop %rbp; ret");
/* Its call that never returns is followed by another function. */
FUNCTION(calls_back, "push %rbp; sub $16, %rsp;" PLANT_DECOY "xor %ebp, %ebp; call *%rdi;"
                     "test %ebp, %ebp; jz 1f; call abort@PLT; neighbour: ret;"
                     "1: add $16, %rsp; pop %rbp; ret");

FRAME void allocates(void) { CHURN(1, 24); }

FRAME void encrypts(void) {
    FOR_CPU_MS(60) pushes();
    FOR_CPU_MS(60) realigns();
    FOR_CPU_MS(60) has_helper();
    FOR_CPU_MS(60) blank_tables();
    FOR_CPU_MS(60) wrong_tables();
    FOR_CPU_MS(60) dispatches();
    TIMES(100) calls_back(allocates);
}

FRAME void hashes(void) {
    TIMES(200) calls_back(allocates);
}

int main(void) {
    encrypts();
    hashes();
}
