/* One section that runs at any address, with its entry first. */
ENTRY(zp_bootstrap_start)
SECTIONS {
    .text : { *(.text.zp_bootstrap_start) *(.text .text.*) *(.rodata .rodata.*) }
    .data : { *(.data .data.* .bss .bss.* .got) }
    /DISCARD/ : { *(.note.* .comment .eh_frame) }
}
ASSERT(SIZEOF(.data) == 0, "the bootstrap may have no variables and no tables of pointers")
