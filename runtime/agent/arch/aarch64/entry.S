/* See machine/entry.h. x16 is one of the two registers through which a jump may enter a function
 * under branch protection. */
#include "functions.inc"

        BEGIN   zp_enter_main
        OPEN_FRAME
        stp     x0, x1, [sp, -32]!
        str     x2, [sp, 16]
        mov     x0, x30
        bl      zp_main_entered
        mov     x16, x0
        ldr     x2, [sp, 16]
        ldp     x0, x1, [sp]
        LEAVE_FRAME
        br      x16
        END     zp_enter_main

        BEGIN   zp_enter_thread
        OPEN_FRAME
        mov     x1, x30
        bl      zp_thread_entered
        mov     x16, x0
        mov     x0, x1
        LEAVE_FRAME
        br      x16
        END     zp_enter_thread
