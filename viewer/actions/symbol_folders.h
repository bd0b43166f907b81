/* The folders that a user names for a program's binaries and debug files. */
#ifndef ZP_ACTIONS_SYMBOL_FOLDERS_H
#define ZP_ACTIONS_SYMBOL_FOLDERS_H

#include <ecoprof.h>

#include "cli/arguments.h"

/* Those of --symbols, ending with NULL, for free(). Fails if one of them, or that of --sysroot,
 * cannot be read. */
char **zp_symbol_folders_from(const zp_arguments *arguments, ecoprof_error *error);

#endif
