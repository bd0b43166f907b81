/* The bootstrap's machine code, as data for the plugins. */
    .section .rodata
    .globl IMAGE_START, IMAGE_END
    .hidden IMAGE_START, IMAGE_END
    .balign IMAGE_UNIT
IMAGE_START:
    .incbin IMAGE_FILE
    .balign IMAGE_UNIT
IMAGE_END:

    .section .note.GNU-stack, "", @progbits
