/* Hand-written kernels with no unwind tables, or wrong ones, in the shapes that codecs have. Each
 * leaves an old return address, of `decoy`, where a search of the stack would find it first.
 * routes: plugin preload
 * expect: near(total("time", "main", "encrypts", "pushes"), 200_000, 0.25)
 * expect: near(total("time", "main", "encrypts", "realigns"), 200_000, 0.25)
 * expect: near(total("time", "main", "encrypts", "has_helper", "helper"), 200_000, 0.25)
 * expect: near(total("time", "main", "encrypts", "blank_tables"), 200_000, 0.25)
 * expect: near(total("time", "main", "encrypts", "wrong_tables"), 200_000, 0.25)
 * expect: near(total("time", "main", "encrypts", "dispatches"), 200_000, 0.25)
 * expect: total("allocs", "main", "encrypts", "calls_back", "allocates") == 100
 * expect: total("allocs", "main", "hashes", "calls_back", "allocates") == 200
 * expect: total("time", "decoy") == 0
 * expect: not warns("stack")
 */
#include "case.h"

#define BEGIN(name) ".text\n.type " #name ", @function\n" #name ":\n"
#define FUNCTION(name, body) __asm__(BEGIN(name) body "\n.size " #name ", . - " #name)

void pushes(void), realigns(void), has_helper(void), blank_tables(void), wrong_tables(void),
    dispatches(void), calls_back(void (*)(void));

#ifdef __aarch64__
#define PLANT_DECOY "adr x9, after_call; str x9, [sp];"
#define SPIN "mov x9, #0x50000; 1: mul x29, x29, x9; subs x9, x9, #1; b.ne 1b;"
#define OPEN "stp x29, x30, [sp, #-16]!; sub sp, sp, #16; mov x30, xzr;"
#define CLOSE "add sp, sp, #16; ldp x29, x30, [sp], #16; ret;"

FUNCTION(decoy, "bl decoy; after_call: ret");
FUNCTION(pushes, OPEN PLANT_DECOY SPIN CLOSE);
FUNCTION(realigns, OPEN "mov x10, sp; and x11, x10, #-64; sub sp, x11, #192;"
                        "str x10, [sp, #128]; mov x10, xzr;" PLANT_DECOY SPIN
                        "rev64 v1.4s, v0.4s; ldr x10, [sp, #128]; mov sp, x10;" CLOSE);
FUNCTION(helper, SPIN "ret");
FUNCTION(has_helper,
         OPEN "str x19, [sp]; mov x19, sp; and x11, x19, #-32; sub sp, x11, #32;" PLANT_DECOY
              "bl helper; mov sp, x19; ldr x19, [sp];" CLOSE);
FUNCTION(blank_tables, ".cfi_startproc;" OPEN PLANT_DECOY SPIN CLOSE ".cfi_endproc");
FUNCTION(wrong_tables, ".cfi_startproc;" OPEN ".cfi_def_cfa_offset 16; .cfi_offset x30, -8;"
                       "stp xzr, xzr, [sp];" SPIN CLOSE ".cfi_endproc");
FUNCTION(dispatches, OPEN PLANT_DECOY "adr x10, 2f;" SPIN "br x10; 2: bti j;" CLOSE);
/* Its call that never returns is followed by another function. */
FUNCTION(calls_back,
         OPEN PLANT_DECOY "mov x29, xzr; blr x0; cbz x29, 1f; bl abort; neighbour: ret; 1:" CLOSE);
#else
#define PLANT_DECOY "lea after_call(%rip), %rcx; mov %rcx, (%rsp);"
#define SPIN "mov $300000, %ecx; 1: imul %rcx, %rbp; dec %ecx; jnz 1b;"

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
#endif

FRAME void allocates(void) { CHURN(1, 24); }

FRAME void encrypts(void) {
    FOR_CPU_MS(200) pushes();
    FOR_CPU_MS(200) realigns();
    FOR_CPU_MS(200) has_helper();
    FOR_CPU_MS(200) blank_tables();
    FOR_CPU_MS(200) wrong_tables();
    FOR_CPU_MS(200) dispatches();
    TIMES(100) calls_back(allocates);
}

FRAME void hashes(void) {
    TIMES(200) calls_back(allocates);
}

int main(void) {
    encrypts();
    hashes();
}
