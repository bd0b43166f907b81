/* The program that `zprof run` was given, checked before it runs, so that one which cannot be
 * profiled is refused with the reason. */
#ifndef ZP_DRIVER_EXECUTABLE_H
#define ZP_DRIVER_EXECUTABLE_H

#include <ecoprof.h>

typedef struct {
    char *path;
    int fd; /* keeps an ELF file readable if it is deleted or rebuilt while it runs; else 0 */
    bool is_script;
    bool loads_asan; /* as a shared library */
} zp_executable;

/* Finds `name` as a shell would. Close `executable` whether or not this succeeds. */
bool zp_executable_open(zp_executable *executable, const char *name, ecoprof_error *error);
void zp_executable_close(zp_executable *executable);

#endif
