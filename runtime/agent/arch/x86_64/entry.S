/* See machine/entry.h. */
#include "functions.inc"

        BEGIN   zp_enter_main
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
        END     zp_enter_main

        BEGIN   zp_enter_thread
        mov     (%rsp), %rsi
        push    %rsi
        .cfi_adjust_cfa_offset 8
        call    zp_thread_entered
        pop     %rsi
        .cfi_adjust_cfa_offset -8
        mov     %rdx, %rdi
        jmp     *%rax
        END     zp_enter_thread
