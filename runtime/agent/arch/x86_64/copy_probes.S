/* From a copy probe's calling convention (machine/probes.h) to C's. */
#include "functions.inc"

        BEGIN   zp_copy_walk
        cmpl    $0, zp_pause_now(%rip)          /* a paused program comes here for every copy */
        je      1f
        ret
1:      OPEN_FRAME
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
        mov     %rbp, %rcx
        call    zp_copy_count
        pop     %r9
        pop     %r8
        pop     %rcx
        pop     %rdx
        pop     %rsi
        pop     %rdi
        CLOSE_FRAME
        END     zp_copy_walk
