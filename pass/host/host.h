/* What a plugin knows of the compiler that loaded it, and of its own place on disk. Nothing here
 * needs an LLVM symbol to exist, so it is safe in a compiler of any version. */
#ifndef ZP_PASS_HOST_HOST_H
#define ZP_PASS_HOST_HOST_H

#include <limits.h>

/* The major version of the compiler's LLVM; 13 stands for any before 14. */
unsigned zp_host_llvm_major(void);

/* Ends the compiler with a message unless its LLVM is `major`. */
void zp_host_require_llvm(unsigned major);

/* The absolute path of the file `name` in the folder that really holds this plugin. */
void zp_host_sibling_path(const char *name, char path[PATH_MAX]);

#endif
