/* ELF notes that tell the agent how each binary was built (zp_build_note in abi/notes.h). One
 * module cannot know that a glob matches nothing in the whole program, but the report can. */
#ifndef ZP_PASS_BUILD_NOTES_H
#define ZP_PASS_BUILD_NOTES_H

#include "abi/notes.h"
#include "ir.h"

/* Of the notes with the same type and `key`, the linker keeps one. */
void zp_build_note_add(zp_unit *unit, zp_build_note type, const char *key, const char *text);

void zp_build_note_glob(zp_unit *unit, const char *option, const char *glob, bool matched);

#endif
