/* Which clang to run, and the plugin that was built for it. */
#ifndef ZP_DRIVER_COMPILER_H
#define ZP_DRIVER_COMPILER_H

#include <ecoprof.h>

typedef enum { ZP_LANGUAGE_C, ZP_LANGUAGE_CXX } zp_language;

/* The compiler's name or path, for the caller to free: ZPROF_CC or ZPROF_CXX, else the twin of the
 * other of these, else clang or clang++. */
char *zp_compiler_name(zp_language language);

/* The compiler's major version, or 0 if it is missing or is not clang. */
int zp_compiler_major(const char *compiler, ecoprof_error *error);

/* The path of the plugin for that version, for the caller to free, or NULL. */
char *zp_compiler_plugin(int major, ecoprof_error *error);

/* "cc" or "c++": the zprof command that wraps the compiler. */
const char *zp_compiler_command(zp_language language);

#endif
