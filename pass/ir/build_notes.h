/* ELF notes that tell the agent how each binary was built (zp_build_note in abi/notes.h).
 *
 * For example, each module notes whether a glob of --profile-only matched in it. No module can tell
 * that the glob matched nowhere in the program, but the report can, from all the notes. */
#ifndef ZP_PASS_IR_BUILD_NOTES_H
#define ZP_PASS_IR_BUILD_NOTES_H

#include "abi/notes.h"
#include "ir.h"

/* Of the notes with the same type and `key`, the linker keeps one. */
void zp_build_note_add(zp_unit *unit, zp_build_note type, const char *key, const char *text);

void zp_build_note_glob(zp_unit *unit, const char *option, const char *glob, bool matched);

#endif
