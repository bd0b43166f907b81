/* The routines of machine/probes.h. */
#include "abi/calls.h"
#include "functions.inc"

/* Calls function(argument, second), and returns its two words in rax and r10. `second` is an
 * address, by default the probe's stack pointer. */
.macro  ROUTINE name, function, argument, second=16(%rbp)
        BEGIN   \name
        OPEN_FRAME
        push    %rdx
        push    %rsi
        push    %rdi
        push    %r8
        push    %r9
        sub     $16 * 16, %rsp
        and     $-16, %rsp
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movaps  %xmm\n, 16 * \n(%rsp)
        .endr
        mov     \argument, %rdi
        lea     \second, %rsi
        call    \function
        mov     %rdx, %r10
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movaps  16 * \n(%rsp), %xmm\n
        .endr
        mov     -8(%rbp), %rdx
        mov     -16(%rbp), %rsi
        mov     -24(%rbp), %rdi
        mov     -32(%rbp), %r8
        mov     -40(%rbp), %r9
        CLOSE_FRAME
        END     \name
.endm

        ROUTINE zp_routine_enter, zp_calls_enter, %rcx
        ROUTINE zp_routine_count, zp_calls_count, %rcx, (%rax)
        ROUTINE zp_routine_move, zp_calls_move, %rax
        ROUTINE zp_routine_locate, zp_calls_locate, %rax
        ROUTINE zp_routine_enter_observed, zp_calls_enter_observed, %rcx
        ROUTINE zp_routine_move_observed, zp_calls_move_observed, %rax
        ROUTINE zp_routine_locate_observed, zp_calls_locate_observed, %rax

/* The same for a function that uses no vector register. If it returns 0, `general` takes over. */
.macro  QUICK_ROUTINE name, function, argument, general
        BEGIN   \name
        .irp    saved, \argument, %rdx, %rsi, %rdi, %r8, %r9
        push    \saved
        .cfi_adjust_cfa_offset 8
        .endr
        mov     \argument, %rdi
        lea     7 * 8(%rsp), %rsi
        call    \function
        mov     %rdx, %r10
        .irp    saved, %r9, %r8, %rdi, %rsi, %rdx, %r11
        pop     \saved
        .cfi_adjust_cfa_offset -8
        .endr
        test    %rax, %rax
        jz      1f
        ret
1:      mov     %r11, \argument
        jmp     \general
        END     \name
.endm

        QUICK_ROUTINE zp_routine_enter_traced, zp_quick_enter, %rcx, zp_routine_enter_observed
        QUICK_ROUTINE zp_routine_move_traced, zp_quick_move, %rax, zp_routine_move_observed
        QUICK_ROUTINE zp_routine_enter_traced_timed, zp_quick_enter_timed, %rcx, \
                      zp_routine_enter_observed
        QUICK_ROUTINE zp_routine_move_traced_timed, zp_quick_move_timed, %rax, \
                      zp_routine_move_observed

/* Charges the time since the last switch to node r10, and starts the clock for node rcx, which it
 * returns in rax. The same as zp_call_switch_clock. Changes rdx and r11. */
.macro  SWITCH_CLOCK
        rdtsc
        shl     $32, %rdx
        or      %rdx, %rax
        mov     ZP_CALL_NODE_CLOCK(%rcx), %r11
        mov     %rax, %rdx
        sub     ZP_CALL_CLOCK_SINCE(%r11), %rdx
        mov     %rax, ZP_CALL_CLOCK_SINCE(%r11)
        mov     ZP_CALL_NODE_COUNTERS(%r10), %rax
        add     %rdx, ZP_CALL_COUNTERS_TICKS(%rax)
        mov     ZP_CALL_NODE_COUNTERS(%rcx), %rax
        mov     %rax, ZP_CALL_CLOCK_RUNNING(%r11)
        mov     %rcx, %rax
.endm

/* rdx waits in the red zone. */
        BEGIN   zp_routine_enter_timed
        mov     %rdx, -8(%rsp)
        mov     zp_call_self@gottpoff(%rip), %r11
        mov     %fs:ZP_CALL_THREAD_POSITION(%r11), %r10
        movzbl  ZP_CALL_FUNCTION_SLOT(%rcx), %eax
        movslq  ZP_CALL_NODE_CHILDREN(%r10, %rax, 4), %rax
        add     %r10, %rax
        mov     ZP_CALL_FUNCTION_ID(%rcx), %rdx
        xor     %fs:ZP_CALL_THREAD_SALT(%r11), %rdx
        cmp     %rdx, ZP_CALL_NODE_KEY(%rax)
        jne     1f
        mov     %rax, %fs:ZP_CALL_THREAD_POSITION(%r11)
        movzbl  ZP_CALL_FUNCTION_WEIGHT(%rcx), %ecx
        mov     ZP_CALL_NODE_COUNTERS(%rax), %rdx
        add     %rcx, ZP_CALL_COUNTERS_CALLS(%rdx)
        lea     8(%rsp), %rdx
        mov     %rdx, ZP_CALL_NODE_FRAME(%rax)
        mov     %rax, %rcx
        SWITCH_CLOCK
        mov     -8(%rsp), %rdx
        ret
1:      mov     -8(%rsp), %rdx
        jmp     zp_routine_enter
        END     zp_routine_enter_timed

        BEGIN   zp_routine_move_timed
        test    %rax, %rax
        jz      zp_routine_move
        mov     zp_call_self@gottpoff(%rip), %r11
        mov     %fs:ZP_CALL_THREAD_POSITION(%r11), %r10
        cmp     %rax, %r10
        je      1f
        mov     %fs:ZP_CALL_THREAD_CLOCK(%r11), %rcx
        cmp     %rcx, ZP_CALL_NODE_CLOCK(%rax)
        jne     zp_routine_move
        mov     %rax, %fs:ZP_CALL_THREAD_POSITION(%r11)
        mov     %rdx, -8(%rsp)
        mov     %rax, %rcx
        SWITCH_CLOCK
        mov     -8(%rsp), %rdx
1:      ret
        END     zp_routine_move_timed

/* x87, SSE, AVX and AVX-512. The tiles of AMX are large, and nothing here touches them. */
#define SAVED_STATE 0xe7

        BEGIN   zp_run_preserving
        OPEN_FRAME
        mov     %rdi, %r11
        mov     %rsi, %rdi
        mov     zp_saved_state_bytes(%rip), %rax
        test    %rax, %rax
        jnz     1f
        call    *%r11
        jmp     2f
1:      sub     %rax, %rsp
        and     $-64, %rsp
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movq    $0, 512 + 8 * \n(%rsp)          /* XSAVE leaves most of its header as it was */
        .endr
        mov     $SAVED_STATE, %eax
        xor     %edx, %edx
        xsave   (%rsp)
        emms                                    /* C expects an empty x87 stack */
        call    *%r11
        mov     $SAVED_STATE, %eax
        xor     %edx, %edx
        xrstor  (%rsp)
2:      CLOSE_FRAME
        END     zp_run_preserving
