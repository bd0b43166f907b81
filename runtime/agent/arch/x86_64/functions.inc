/* How an assembly function begins and ends. */
.macro  BEGIN name
        .p2align 5
        .globl  \name
        .hidden \name
        .type   \name, @function
\name:
        .cfi_startproc
        endbr64
.endm

.macro  END name
        .cfi_endproc
        .size   \name, . - \name
.endm

.macro  OPEN_FRAME
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
.endm

.macro  CLOSE_FRAME
        leave
        .cfi_def_cfa %rsp, 8
        .cfi_restore %rbp
        ret
.endm

        .section .note.GNU-stack, "", @progbits
        .text
