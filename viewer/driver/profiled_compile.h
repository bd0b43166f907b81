/* Turns the user's clang command into one that builds for profiling. */
#ifndef ZP_DRIVER_PROFILED_COMPILE_H
#define ZP_DRIVER_PROFILED_COMPILE_H

#include "driver/clang_line.h"
#include "driver/compiler.h"

/* Replaces this process with the compiler: plain if `line` has no build option. It returns only
 * on failure. */
void zp_compile_exec(zp_language language, const zp_clang_line *line, ecoprof_error *error);

#endif
