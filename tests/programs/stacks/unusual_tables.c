/* Unwind tables that need more than the stack and frame pointers. No frame here has a `ret` that
 * can be reached by reading its code, so only the tables can tell.
 * routes: plugin preload
 * expect: near(total("time", "main", "first", "by_expression"), 200_000, 0.25)
 * expect: near(total("time", "main", "first", "return_in_register"), 200_000, 0.25)
 * expect: near(total("time", "main", "first", "by_r13", "spins"), 200_000, 0.25)
 * expect: total("allocs", "main", "first", "by_r13", "allocates") == 100
 * expect: total("allocs", "main", "second", "by_r13", "allocates") == 200
 * expect: not warns("stack")
 */
#include "case.h"

#define FUNCTION(name, body)                                                                       \
    __asm__(".text\n.type " #name ", @function\n" #name ": .cfi_startproc\n" body                  \
            "\n.cfi_endproc\n.size " #name ", . - " #name)

void by_expression(void), return_in_register(void), by_r13(void (*)(void));

#ifdef __aarch64__
#define SPIN "mov x9, #0x50000; 1: subs x9, x9, #1; b.ne 1b;"
#define HIDE_THE_REST "adr x9, 2f; br x9; udf #0; 2: bti j;"

/* CFA = *(sp + 8 + x11 * 8) */
FUNCTION(by_expression, "mov x10, sp; .cfi_def_cfa_register x10; mov x11, #3; sub x12, x10, #128;"
                        "and sp, x12, #-64; str x10, [sp, #32];"
                        ".cfi_escape 0x0f, 8, 0x8f, 8, 0x7b, 0, 0x38, 0x1e, 0x22, 0x06;"
                        "mov x10, xzr;" SPIN HIDE_THE_REST
                        "ldr x10, [sp, #32]; mov sp, x10; .cfi_def_cfa sp, 0; ret");
FUNCTION(return_in_register,
         "mov x10, x30; .cfi_register x30, x10; mov x30, xzr;" SPIN HIDE_THE_REST
         "mov x30, x10; .cfi_restore x30; ret");
/* Here x19 plays the part of r13. */
FUNCTION(by_r13, "stp x19, x30, [sp, #-16]!; .cfi_def_cfa_offset 16; .cfi_offset x19, -16;"
                 ".cfi_offset x30, -8; mov x19, sp; .cfi_def_cfa_register x19; sub x9, x19, #64;"
                 "and sp, x9, #-64; blr x0;" HIDE_THE_REST
                 "mov sp, x19; ldp x19, x30, [sp], #16; .cfi_def_cfa sp, 0; .cfi_restore x19;"
                 ".cfi_restore x30; ret");

#define CLOBBER_R13() __asm__ volatile("mov x19, xzr" ::: "x19")
#else
#define SPIN "mov $300000, %ecx; 1: dec %ecx; jnz 1b;"
#define HIDE_THE_REST "lea 2f(%rip), %rcx; jmp *%rcx; ud2; 2:"

/* CFA = *(rsp + 8 + r9 * 8) + 8, as in OpenSSL's bn_mul_mont. */
FUNCTION(by_expression, "mov %rsp, %rax; .cfi_def_cfa_register %rax; mov $3, %r9d; sub $128, %rsp;"
                        "and $-64, %rsp; mov %rax, 8(%rsp, %r9, 8);"
                        ".cfi_escape 0x0f, 10, 0x77, 8, 0x79, 0, 0x38, 0x1e, 0x22, 0x06, 0x23, 8;"
                        "xor %eax, %eax;" SPIN HIDE_THE_REST
                        "mov 8(%rsp, %r9, 8), %rsp; .cfi_def_cfa %rsp, 8; ret");
FUNCTION(return_in_register,
         "pop %rdx; .cfi_def_cfa_offset 0; .cfi_register %rip, %rdx;" SPIN HIDE_THE_REST
         "push %rdx; .cfi_def_cfa_offset 8; .cfi_offset %rip, -8; ret");
FUNCTION(by_r13, "push %r13; .cfi_def_cfa_offset 16; .cfi_offset %r13, -16; mov %rsp, %r13;"
                 ".cfi_def_cfa_register %r13; sub $64, %rsp; and $-64, %rsp;"
                 "call *%rdi;" HIDE_THE_REST
                 "mov %r13, %rsp; pop %r13; .cfi_def_cfa %rsp, 8; .cfi_restore %r13; ret");

#define CLOBBER_R13() __asm__ volatile("xor %%r13d, %%r13d" ::: "r13")
#endif

FRAME void spins(void) {
    CLOBBER_R13();
    SPIN_MS(200);
}

FRAME void allocates(void) {
    CLOBBER_R13();
    CHURN(1, 24);
}

FRAME void first(void) {
    FOR_CPU_MS(200) by_expression();
    FOR_CPU_MS(200) return_in_register();
    by_r13(spins);
    TIMES(100) by_r13(allocates);
}

FRAME void second(void) {
    TIMES(200) by_r13(allocates);
}

int main(void) {
    first();
    second();
}
