/* Builds one executable of a CMake project for profiling, in a build folder of zprof's own, which
 * is kept so that the next run rebuilds only what changed. */
#ifndef ZP_DRIVER_CMAKE_BUILD_H
#define ZP_DRIVER_CMAKE_BUILD_H

#include <ecoprof.h>

#include "driver/words.h"

typedef struct {
    const char *folder;
    const char *build_folder; /* NULL for <folder>/build-zprof */
    const char *target;       /* NULL if the project has only one executable */
    const zp_words *flags;    /* a -D is for CMake, and the rest are for the compiler */
    bool is_quiet;
} zp_cmake_project;

/* Returns the program's path and sets `*profile` to where its profile belongs, both for the caller
 * to free, or returns NULL. What CMake prints is shown only if it fails. */
char *zp_cmake_build(const zp_cmake_project *project, char **profile, ecoprof_error *error);

#endif
