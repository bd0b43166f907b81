/* The program that `zprof run` was given, checked before it runs, so that one which cannot be
 * profiled is refused with the reason. */
#ifndef ZP_DRIVER_EXECUTABLE_H
#define ZP_DRIVER_EXECUTABLE_H

#include <ecoprof.h>

typedef struct {
    char *path;
    int fd; /* keeps an ELF file readable if it is deleted or rebuilt while it runs; else 0 */
    bool is_script;
    bool is_loader;  /* ld.so, which is given the program as an argument */
    bool loads_asan; /* as a shared library */
} zp_executable;

/* Finds `name` as a shell would. Close `executable` whether or not this succeeds. */
bool zp_executable_open(zp_executable *executable, const char *name, ecoprof_error *error);
void zp_executable_close(zp_executable *executable);

/* If it is the loader, checks the program in the command `words`, and takes `fd` and `loads_asan`
 * from that. */
bool zp_executable_follow_loader(zp_executable *executable, char *const *words,
                                 ecoprof_error *error);

/* The word of a command that names its program: the first, unless that is the loader. */
const char *zp_program_among(char *const *words);

#endif
