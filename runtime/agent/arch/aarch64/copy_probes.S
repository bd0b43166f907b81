/* From a copy probe's calling convention (machine/probes.h) to C's. */
#include "functions.inc"
#include "saving.inc"

/* C keeps only the low halves of q8 to q15. A probe that gave them up would make its function save
 * those halves on every call. */
        BEGIN   zp_copy_walk
        adrp    x16, zp_pause_now               /* a paused program comes here for every copy */
        ldr     w16, [x16, :lo12:zp_pause_now]
        cbz     w16, 1f
        ret
1:      OPEN_FRAME
        SAVE_INTEGERS
        mov     x0, x14
        mov     x1, x15
        mov     x2, x17
        mov     x3, x29
        LOAD_FEATURES
        cbnz    w9, 3f
        sub     sp, sp, #8 * 16
        EIGHT_VECTORS stp, 0, 8, 9, 10, 11, 12, 13, 14, 15
        bl      zp_copy_count
        EIGHT_VECTORS ldp, 0, 8, 9, 10, 11, 12, 13, 14, 15
        add     sp, sp, #8 * 16
2:      RESTORE_INTEGERS
        .cfi_remember_state
        CLOSE_FRAME
        .cfi_restore_state
3:      adrp    x16, zp_copy_count
        add     x16, x16, :lo12:zp_copy_count
        bl      zp_call_keeping_vectors
        b       2b
        END     zp_copy_walk
