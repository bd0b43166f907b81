/* See machine/stacks.h and machine/glibc.h. */
#include "functions.inc"

#define CLEARED_BYTES 768
#define JMP_BUF_BYTES 320
#define JMP_BUF_SP 13 * 8

        BEGIN   zp_call_with_registers
        OPEN_FRAME
        stp     x19, x20, [sp, -16]!
        stp     x21, x22, [sp, -16]!
        stp     x23, x24, [sp, -16]!
        stp     x25, x26, [sp, -16]!
        stp     x27, x28, [sp, -16]!
        stp     d8, d9, [sp, -16]!
        stp     d10, d11, [sp, -16]!
        stp     d12, d13, [sp, -16]!
        stp     d14, d15, [sp, -16]!
        mov     x16, x2
        mov     x2, sp
        blr     x16
        CLOSE_FRAME
        END     zp_call_with_registers

        BEGIN   zp_call_on_stack
        OPEN_FRAME
        mov     sp, x2
        blr     x1
        CLOSE_FRAME
        END     zp_call_on_stack

        BEGIN   zp_tidy_stack
        sub     x1, sp, CLEARED_BYTES
1:      stp     xzr, xzr, [x1], 16
        cmp     sp, x1
        b.hi    1b
        /* The program's next variadic call would spill the first seven, and a snapshot reads all. */
        .irp    n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        mov     x\n, 0
        .endr
        ret
        END     zp_tidy_stack

        BEGIN   zp_jump_stack_pointer
        OPEN_FRAME
        ldr     x1, [x0, JMP_BUF_SP]
        sub     sp, sp, JMP_BUF_BYTES + 16
        str     x1, [sp, JMP_BUF_BYTES]
        mov     x0, sp
        bl      _setjmp
        ldr     x0, [sp, JMP_BUF_BYTES]
        ldr     x1, [sp, JMP_BUF_SP]
        mov     x2, sp
        eor     x1, x1, x2
        eor     x0, x0, x1
        CLOSE_FRAME
        END     zp_jump_stack_pointer
