/* Writes each note as module-level assembly. It cannot be a global variable, because a sanitizer
 * would pad that and so break the layout of the note section. */
#include "build_notes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define TEXT_LIMIT 255

void zp_build_note_add(zp_unit *unit, zp_build_note type, const char *key, const char *text) {
    size_t length = strnlen(text, TEXT_LIMIT);
    char assembly[512 + 4 * TEXT_LIMIT];
    /* The flag R keeps it from --gc-sections. */
    int used = snprintf(assembly, sizeof assembly,
                        ".pushsection .note.zprof.build, \"aGR\", @note, " ZP_SYMBOL_PREFIX
                        "note_%" PRIx64 ", comdat\n"
                        ".balign 4\n"
                        ".long %zu, %zu, %d\n"
                        ".asciz \"" ZP_NOTE_NAME "\"\n"
                        ".balign 4\n"
                        ".asciz \"",
                        zp_ir_hash_text(type, key), sizeof ZP_NOTE_NAME, length + 1, (int)type);
    for (size_t i = 0; i < length; i++)
        used += snprintf(assembly + used, sizeof assembly - (size_t)used, "\\%03o",
                         (unsigned char)text[i]);
    snprintf(assembly + used, sizeof assembly - (size_t)used, "\"\n.balign 4\n.popsection\n");
    LLVMAppendModuleInlineAsm(unit->module, assembly, strlen(assembly));
}

void zp_build_note_glob(zp_unit *unit, const char *option, const char *glob, bool matched) {
    char text[TEXT_LIMIT + 1];
    snprintf(text, sizeof text, "%s '%s'", option, glob);
    zp_build_note_add(unit, matched ? ZP_NOTE_GLOB_MATCHED : ZP_NOTE_GLOB_UNMATCHED, text, text);
}
