/* How an assembly function begins and ends. */
.macro  BEGIN name
        .p2align 4
        .globl  \name
        .hidden \name
        .type   \name, %function
\name:
        .cfi_startproc
        hint    #34                             /* bti c */
.endm

.macro  END name
        .cfi_endproc
        .size   \name, . - \name
.endm

/* Pushes a frame record. The return address in it is not signed. */
.macro  OPEN_FRAME
        stp     x29, x30, [sp, #-16]!
        .cfi_def_cfa_offset 16
        .cfi_offset x29, -16
        .cfi_offset x30, -8
        mov     x29, sp
        .cfi_def_cfa_register x29
.endm

/* Pops it, with all that was pushed since. */
.macro  LEAVE_FRAME
        mov     sp, x29
        ldp     x29, x30, [sp], #16
        .cfi_def_cfa sp, 0
        .cfi_restore x29
        .cfi_restore x30
.endm

.macro  CLOSE_FRAME
        LEAVE_FRAME
        ret
.endm

/* The linker lets a binary have branch target identification only if every object says this. */
        .section .note.gnu.property, "a", %note
        .p2align 3
        .long   4, 16, 5                        /* NT_GNU_PROPERTY_TYPE_0 */
        .asciz  "GNU"
        .long   0xc0000000, 4, 1, 0             /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI */

        .section .note.GNU-stack, "", %progbits
        .text
