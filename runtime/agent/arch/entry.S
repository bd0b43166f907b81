/* See entry.h. */
        .text

        .globl  zp_enter_main
        .hidden zp_enter_main
        .type   zp_enter_main, @function
zp_enter_main:
        .cfi_startproc
        endbr64
        push    %rdi
        .cfi_adjust_cfa_offset 8
        push    %rsi
        .cfi_adjust_cfa_offset 8
        push    %rdx
        .cfi_adjust_cfa_offset 8
        mov     24(%rsp), %rdi
        call    zp_main_entered
        pop     %rdx
        .cfi_adjust_cfa_offset -8
        pop     %rsi
        .cfi_adjust_cfa_offset -8
        pop     %rdi
        .cfi_adjust_cfa_offset -8
        jmp     *%rax
        .cfi_endproc
        .size   zp_enter_main, . - zp_enter_main

        .globl  zp_enter_thread
        .hidden zp_enter_thread
        .type   zp_enter_thread, @function
zp_enter_thread:
        .cfi_startproc
        endbr64
        mov     (%rsp), %rsi
        push    %rsi
        .cfi_adjust_cfa_offset 8
        call    zp_thread_entered
        pop     %rsi
        .cfi_adjust_cfa_offset -8
        mov     %rdx, %rdi
        jmp     *%rax
        .cfi_endproc
        .size   zp_enter_thread, . - zp_enter_thread

        .section .note.GNU-stack, "", @progbits
