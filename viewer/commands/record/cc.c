/* zprof cc and zprof c++: clang, with the build options added to those it knows. */
#include <string.h>

#include "cli/command.h"
#include "cli/messages.h"
#include "driver/profiled_compile.h"

static int compile(const zp_arguments *arguments) {
    zp_language language =
        strcmp(arguments->command->name, "cc") == 0 ? ZP_LANGUAGE_C : ZP_LANGUAGE_CXX;
    zp_clang_line line;
    ecoprof_error error;
    bool is_valid = zp_clang_line_read(&line, arguments->program_words, &error);
    if (is_valid) zp_compile_exec(language, &line, &error);
    zp_clang_line_free(&line);
    zp_say("%s", error.message);
    return is_valid ? ZP_EXIT_FAILED : ZP_EXIT_USAGE;
}

#define SYNOPSIS "[BUILD OPTIONS] CLANG-ARGUMENTS..."
#define DESCRIPTION(compiler, variable)                                                            \
    "Without a build option this is exactly " compiler ". With one it adds zprof's plugin and\n"   \
    "debug information, and the program writes PROGRAM.ecoprof whenever it runs.\n"                \
    "Set " variable " to use another compiler, such as " compiler "-19.\n"

const zp_command zp_command_cc = {
    .name = "cc",
    .synopsis = SYNOPSIS,
    .summary = "compile C, for profiling if asked",
    .description = DESCRIPTION("clang", "ZPROF_CC"),
    .examples =
        (const zp_example[]){
            {"zprof cc --profile -O2 app.c -o app && ./app", "build, run and write app.ecoprof"},
            {"./configure CC=\"zprof cc --profile\" && make", "build a whole project"},
            {0},
        },
    .groups = ZP_IN(BUILD),
    .wraps_compiler = true,
    .run = compile,
};

const zp_command zp_command_cxx = {
    .name = "c++",
    .synopsis = SYNOPSIS,
    .summary = "compile C++, for profiling if asked",
    .description = DESCRIPTION("clang++", "ZPROF_CXX"),
    .examples =
        (const zp_example[]){
            {"zprof c++ --profile -O2 app.cpp -o app && ./app", "build, run and write app.ecoprof"},
            {"CXX=\"zprof c++ --profile\" cmake -B profiled", "build a whole project"},
            {0},
        },
    .groups = ZP_IN(BUILD),
    .wraps_compiler = true,
    .run = compile,
};
