/* Gathers the agent's code, so that it can tell its own frames from the program's. */
SECTIONS {
    .text : {
        HIDDEN(zp_text_start = .);
        *(.text .text.*)
        HIDDEN(zp_text_end = .);
    }
}
