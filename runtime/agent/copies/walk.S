/* From a copy probe's calling convention (abi/copies.h) to C's. */
        .text

        .globl  zp_copy_walk
        .hidden zp_copy_walk
        .type   zp_copy_walk, @function
zp_copy_walk:
        .cfi_startproc
        endbr64
        cmpl    $0, zp_pause_now(%rip)          /* a paused program comes here for every copy */
        je      1f
        ret
1:      push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        and     $-16, %rsp
        push    %rdi
        push    %rsi
        push    %rdx
        push    %rcx
        push    %r8
        push    %r9
        mov     %rax, %rdi
        mov     %r10, %rsi
        mov     %r11, %rdx
        mov     8(%rbp), %rcx
        call    zp_copy_count
        pop     %r9
        pop     %r8
        pop     %rcx
        pop     %rdx
        pop     %rsi
        pop     %rdi
        leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .size   zp_copy_walk, . - zp_copy_walk

        .section .note.GNU-stack, "", @progbits
