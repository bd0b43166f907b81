/* What a profile knows of the build: how each file was compiled, and what the sources held. */
#ifndef ZP_PATCH_SOURCES_BUILD_H
#define ZP_PATCH_SOURCES_BUILD_H

#include <ecoprof.h>

#include "patch/sources/texts.h"

typedef struct {
    const zp_source *source;
    char *folder;
    zp_strings flags;
    bool is_ambiguous; /* the file was also compiled with other flags */
} zp_command;

typedef ZP_ARRAY(zp_command) zp_commands;

/* Keeps only those of `words` that bear on what the source means. */
void zp_commands_add(zp_commands *commands, const zp_source *source, const char *folder,
                     const zp_strings *words);
const zp_command *zp_commands_find(const zp_commands *commands, const zp_source *source);
void zp_commands_free(zp_commands *commands);

/* Those of the files that can still be read. */
zp_commands zp_build_commands(const ecoprof *profile, zp_texts *sources);
/* The major version of the compiler, or 0. */
int zp_build_clang_version(const ecoprof *profile);

/* Judges by the file's checksum. Debug information has none for a header that only declares, so
 * such a file must be older than the binary that `beside` was compiled into. */
bool zp_build_has_changed(const ecoprof *profile, const zp_source *source, const zp_source *beside);

#endif
