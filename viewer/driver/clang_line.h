/* Reads a clang command line: takes zprof's build options out of it, and works out what clang is
 * being asked to do, so that only flags which that job uses are added. */
#ifndef ZP_DRIVER_CLANG_LINE_H
#define ZP_DRIVER_CLANG_LINE_H

#include <ecoprof.h>

#include "driver/words.h"

#define ZP_C_SOURCES "*.c *.i"
#define ZP_CXX_SOURCES "*.cpp *.cc *.cxx *.c++ *.C *.CPP *.cp *.cppm *.ii"

typedef struct {
    zp_words clang_words;   /* as given, less the build options */
    zp_words build_options; /* empty for a plain compile */
    bool compiles;          /* some input is C or C++ */
    bool links;             /* the result is a program or a shared library */
    bool links_libc_statically;
    bool is_feature_check; /* a build system is only trying the compiler out */
    char target[64];       /* the triple asked for, or "" */
    bool is_32_bit;
} zp_clang_line;

/* Fails on a mistyped build option. Free `line` in either case. */
bool zp_clang_line_read(zp_clang_line *line, char *const *words, ecoprof_error *error);
void zp_clang_line_free(zp_clang_line *line);

/* Whether `word` is an option of clang whose value is the next word. */
bool zp_clang_option_takes_next(const char *word);

#endif
