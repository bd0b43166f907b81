/* How the probes' routines keep the program's registers across a call of C. */

/* The integer registers that C may change and some probe may not, and x14. */
#define SAVED_INTEGER_BYTES 128
#define SAVED_X14 sp, #120

.macro  SAVE_INTEGERS
        stp     x0, x1, [sp, #-SAVED_INTEGER_BYTES]!
        stp     x2, x3, [sp, #16]
        stp     x4, x5, [sp, #32]
        stp     x6, x7, [sp, #48]
        stp     x8, x9, [sp, #64]
        stp     x10, x11, [sp, #80]
        stp     x12, x13, [sp, #96]
        stp     x18, x14, [sp, #112]
.endm

/* Leaves x14 alone, which may hold a result. */
.macro  RESTORE_INTEGERS
        ldp     x0, x1, [sp]
        ldp     x2, x3, [sp, #16]
        ldp     x4, x5, [sp, #32]
        ldp     x6, x7, [sp, #48]
        ldp     x8, x9, [sp, #64]
        ldp     x10, x11, [sp, #80]
        ldp     x12, x13, [sp, #96]
        ldr     x18, [sp, #112]
.endm

/* Stores or loads the eight q registers with these numbers, at sp + `offset`. */
.macro  EIGHT_VECTORS operation, offset, a, b, c, d, e, f, g, h
        \operation q\a, q\b, [sp, #\offset]
        \operation q\c, q\d, [sp, #\offset + 32]
        \operation q\e, q\f, [sp, #\offset + 64]
        \operation q\g, q\h, [sp, #\offset + 96]
.endm

/* Leaves zp_scalable_features in w9. */
.macro  LOAD_FEATURES
        adrp    x9, zp_scalable_features
        ldr     w9, [x9, :lo12:zp_scalable_features]
.endm
