/* How each C++ file was compiled, so that `zprof view --patch` can parse it the same way.
 *
 * The section is not loaded. It is a run of entries, each of four texts that end with NUL: the
 * major version of clang, its working folder, the file's name, and the flags with a newline after
 * each word. A file that is compiled with -ffile-prefix-map has no entry, since its paths are to be
 * hidden. */
#ifndef ZP_ABI_COMPILE_COMMANDS_H
#define ZP_ABI_COMPILE_COMMANDS_H

#include <fnmatch.h>
#include <stddef.h>

/* The name makes strip and objcopy treat it as debug information. */
#define ZP_COMPILE_COMMANDS_SECTION ".debug_zprof_commands"

/* How many words the flag that starts with `word` has, or 0 if it has no bearing on what the source
 * means. None of these flags loads code or writes a file, so a profile may safely supply them. */
static inline size_t zp_source_flag_length(const char *word) {
    static const char *const with_value[] = {"-[DUI]",   "-isystem", "-iquote",   "-idirafter",
                                             "-include", "-imacros", "-isysroot", "--sysroot"};
    static const char *const alone[] = {"-[DUI]?*",
                                        "-isystem[./]*",
                                        "-iquote?*",
                                        "--sysroot=*",
                                        "--gcc-toolchain=*",
                                        "-std=*",
                                        "-stdlib=*",
                                        "-nostdinc*",
                                        "-pthread",
                                        "-O*",
                                        "-march=*",
                                        "-mavx*",
                                        "-msse*",
                                        "-mssse3",
                                        "-mbmi*",
                                        "-mfma",
                                        "-maes",
                                        "-mpclmul",
                                        "-mpopcnt",
                                        "-fno-exceptions",
                                        "-fno-rtti",
                                        "-fopenmp",
                                        "-ffast-math",
                                        "-f*signed-char",
                                        "-f*char8_t",
                                        "-f*sized-deallocation",
                                        "-fcoroutines*",
                                        "-fms-extensions",
                                        "-fno-access-control",
                                        "-fno-operator-names"};
    for (size_t i = 0; i < sizeof with_value / sizeof *with_value; i++)
        if (fnmatch(with_value[i], word, 0) == 0) return 2;
    for (size_t i = 0; i < sizeof alone / sizeof *alone; i++)
        if (fnmatch(alone[i], word, 0) == 0) return 1;
    return 0;
}

#endif
