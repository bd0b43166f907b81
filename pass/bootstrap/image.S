/* The bootstrap's machine code, as data for the plugins. */
    .section .rodata
    .globl zp_bootstrap_image, zp_bootstrap_image_end
    .hidden zp_bootstrap_image, zp_bootstrap_image_end
zp_bootstrap_image:
    .incbin IMAGE_FILE
zp_bootstrap_image_end:

    .section .note.GNU-stack, "", @progbits
