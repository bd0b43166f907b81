/* The routines of machine/probes.h. */
#include "abi/calls.h"
#include "functions.inc"
#include "saving.inc"

/* Calls function(argument, second), and returns its two words in x14 and x15. `second` is a base
 * and an offset, by default those of the probe's stack pointer. */
.macro  ROUTINE name, function, argument, base=x29, offset=16
        BEGIN   \name
        OPEN_FRAME
        SAVE_INTEGERS
        mov     x0, \argument
        add     x1, \base, #\offset
        adrp    x16, \function
        add     x16, x16, :lo12:\function
        bl      zp_call_keeping_vectors
        mov     x14, x0
        mov     x15, x1
        RESTORE_INTEGERS
        CLOSE_FRAME
        END     \name
.endm

        ROUTINE zp_routine_enter, zp_calls_enter, x13
        ROUTINE zp_routine_count, zp_calls_count, x13, x14, 0
        ROUTINE zp_routine_move, zp_calls_move, x14
        ROUTINE zp_routine_locate, zp_calls_locate, x14
        ROUTINE zp_routine_enter_observed, zp_calls_enter_observed, x13
        ROUTINE zp_routine_move_observed, zp_calls_move_observed, x14
        ROUTINE zp_routine_locate_observed, zp_calls_locate_observed, x14

/* The same for a function that uses no vector register. If it returns 0, `general` takes over. */
.macro  QUICK_ROUTINE name, function, argument, general
        BEGIN   \name
        OPEN_FRAME
        SAVE_INTEGERS
        mov     x0, \argument
        add     x1, x29, #16
        bl      \function
        mov     x14, x0
        mov     x15, x1
        RESTORE_INTEGERS
        cbz     x14, 1f
        .cfi_remember_state
        CLOSE_FRAME
        .cfi_restore_state
1:      ldr     x14, [SAVED_X14]
        LEAVE_FRAME
        b       \general
        END     \name
.endm

        QUICK_ROUTINE zp_routine_enter_traced, zp_quick_enter, x13, zp_routine_enter_observed
        QUICK_ROUTINE zp_routine_move_traced, zp_quick_move, x14, zp_routine_move_observed
        QUICK_ROUTINE zp_routine_enter_traced_timed, zp_quick_enter_timed, x13, \
                      zp_routine_enter_observed
        QUICK_ROUTINE zp_routine_move_traced_timed, zp_quick_move_timed, x14, \
                      zp_routine_move_observed

/* Leaves the address of the zp_call_thread in x16. Changes x17. */
.macro  FIND_THREAD
        mrs     x17, tpidr_el0
        adrp    x16, :gottprel:zp_call_self
        ldr     x16, [x16, :gottprel_lo12:zp_call_self]
        add     x16, x17, x16
.endm

/* Charges the time since the last switch to node x15, and starts the clock x12 for the counters
 * x13. The same as zp_call_switch_clock. Changes x12, x13, x16 and x17. */
.macro  SWITCH_CLOCK
        mrs     x16, cntvct_el0
        ldr     x17, [x12, #ZP_CALL_CLOCK_SINCE]
        stp     x16, x13, [x12, #ZP_CALL_CLOCK_SINCE]   /* and ZP_CALL_CLOCK_RUNNING */
        sub     x16, x16, x17
        ldr     x12, [x15, #ZP_CALL_NODE_COUNTERS]
        ldr     x13, [x12, #ZP_CALL_COUNTERS_TICKS]
        add     x13, x13, x16
        str     x13, [x12, #ZP_CALL_COUNTERS_TICKS]
.endm

        BEGIN   zp_routine_enter_timed
        FIND_THREAD
        ldp     x15, x17, [x16, #ZP_CALL_THREAD_POSITION] /* and ZP_CALL_THREAD_SALT */
        ldrb    w14, [x13, #ZP_CALL_FUNCTION_SLOT]
        add     x14, x15, x14, lsl #2
        ldrsw   x14, [x14, #ZP_CALL_NODE_CHILDREN]
        add     x14, x15, x14
        ldr     x12, [x13, #ZP_CALL_FUNCTION_ID]
        eor     x17, x17, x12
        ldr     x12, [x14, #ZP_CALL_NODE_KEY]
        cmp     x12, x17
        b.ne    1f
        mov     x17, sp
        str     x17, [x14, #ZP_CALL_NODE_FRAME]
        /* The position comes before the count, so that a signal handler's calls count elsewhere. */
        str     x14, [x16, #ZP_CALL_THREAD_POSITION]
        ldrb    w16, [x13, #ZP_CALL_FUNCTION_WEIGHT]
        ldr     x13, [x14, #ZP_CALL_NODE_COUNTERS]
        ldr     x17, [x13, #ZP_CALL_COUNTERS_CALLS]
        add     x17, x17, x16
        str     x17, [x13, #ZP_CALL_COUNTERS_CALLS]
        ldr     x12, [x14, #ZP_CALL_NODE_CLOCK]
        SWITCH_CLOCK
        ret
1:      b       zp_routine_enter
        END     zp_routine_enter_timed

        BEGIN   zp_routine_move_timed
        cbz     x14, 2f
        FIND_THREAD
        ldr     x15, [x16, #ZP_CALL_THREAD_POSITION]
        cmp     x14, x15
        b.eq    1f
        ldr     x17, [x16, #ZP_CALL_THREAD_CLOCK]
        ldr     x12, [x14, #ZP_CALL_NODE_CLOCK]
        cmp     x12, x17
        b.ne    2f
        str     x14, [x16, #ZP_CALL_THREAD_POSITION]
        ldr     x13, [x14, #ZP_CALL_NODE_COUNTERS]
        SWITCH_CLOCK
1:      ret
2:      b       zp_routine_move
        END     zp_routine_move_timed

/* The routines have saved all but the floating-point flags and modes. */
        BEGIN   zp_run_preserving
        OPEN_FRAME
        mrs     x9, fpsr
        mrs     x10, fpcr
        stp     x9, x10, [sp, #-16]!
        mov     x16, x0
        mov     x0, x1
        blr     x16
        ldp     x9, x10, [sp]
        msr     fpsr, x9
        mrs     x9, fpcr                        /* writing it stalls the processor */
        cmp     x9, x10
        b.eq    1f
        msr     fpcr, x10
1:      CLOSE_FRAME
        END     zp_run_preserving
