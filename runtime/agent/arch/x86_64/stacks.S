/* See machine/stacks.h. */
#include "functions.inc"

#define CLEARED_BYTES 512

        BEGIN   zp_call_with_registers
        OPEN_FRAME
        push    %rbx
        push    %r12
        push    %r13
        push    %r14
        push    %r15
        push    $0
        mov     %rdx, %rax
        mov     %rsp, %rdx
        call    *%rax
        CLOSE_FRAME
        END     zp_call_with_registers

        BEGIN   zp_call_on_stack
        OPEN_FRAME
        mov     %rdx, %rsp
        call    *%rsi
        CLOSE_FRAME
        END     zp_call_on_stack

        BEGIN   zp_tidy_stack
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
        END     zp_tidy_stack
