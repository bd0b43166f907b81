/* See stacks.h. */
        .macro  enter name
        .globl  \name
        .hidden \name
        .type   \name, @function
\name:
        .cfi_startproc
        endbr64
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        .endm

        .macro  finish name
        leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .size   \name, . - \name
        .endm

        .text

        enter   zp_call_with_registers
        push    %rbx
        push    %r12
        push    %r13
        push    %r14
        push    %r15
        push    $0
        mov     %rdx, %rax
        mov     %rsp, %rdx
        call    *%rax
        finish  zp_call_with_registers

        enter   zp_call_on_stack
        mov     %rdx, %rsp
        call    *%rsi
        finish  zp_call_on_stack

        .section .note.GNU-stack, "", @progbits
