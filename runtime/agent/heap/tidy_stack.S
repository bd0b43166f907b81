/* See tidy.h. */
#define CLEARED_BYTES 512

        .text
        .globl  zp_tidy_stack
        .hidden zp_tidy_stack
        .type   zp_tidy_stack, @function
zp_tidy_stack:
        .cfi_startproc
        endbr64
        pxor    %xmm0, %xmm0
        mov     $-CLEARED_BYTES, %rax
1:      movups  %xmm0, (%rsp, %rax)
        add     $16, %rax
        jnz     1b
        mov     %rdi, %rax
        /* The program's next variadic call would spill these. */
        xor     %ecx, %ecx
        xor     %edx, %edx
        xor     %esi, %esi
        xor     %edi, %edi
        xor     %r8d, %r8d
        xor     %r9d, %r9d
        ret
        .cfi_endproc
        .size   zp_tidy_stack, . - zp_tidy_stack

        .section .note.GNU-stack, "", @progbits
