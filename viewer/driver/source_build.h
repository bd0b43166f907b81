/* Builds loose source files into a profiled program, at -O2 unless the flags say otherwise. */
#ifndef ZP_DRIVER_SOURCE_BUILD_H
#define ZP_DRIVER_SOURCE_BUILD_H

#include <ecoprof.h>

#include "driver/words.h"

/* `inputs` are sources, objects and libraries; `flags` are clang's and zprof's build options.
 * Objects are left beside `program`, and the compiler's messages go to stderr. */
bool zp_source_build(const zp_words *inputs, const zp_words *flags, const char *program,
                     ecoprof_error *error);

#endif
