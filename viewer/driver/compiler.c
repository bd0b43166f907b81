/* Starting clang to ask its version would slow every compile, so its real path is read first:
 * distributions put the version there. */
#include "driver/compiler.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "containers/strings.h"
#include "driver/files.h"
#include "driver/process.h"

/* The path with `from` in its base name changed to `to`, or just `to`. */
static char *twin_of(const char *path, const char *from, const char *to) {
    const char *found = path ? strstr(zp_base_name(path), from) : NULL;
    if (!found) return zp_format("%s", to);
    return zp_format("%.*s%s%s", (int)(found - path), path, to, found + strlen(from));
}

char *zp_compiler_name(zp_language language) {
    const char *c = zp_variable("ZPROF_CC");
    const char *cxx = zp_variable("ZPROF_CXX");
    if (language == ZP_LANGUAGE_C) return c ? zp_format("%s", c) : twin_of(cxx, "clang++", "clang");
    return cxx ? zp_format("%s", cxx) : twin_of(c, "clang", "clang++");
}

const char *zp_compiler_command(zp_language language) {
    return language == ZP_LANGUAGE_C ? "cc" : "c++";
}

static int number_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    long number = found ? strtol(found + strlen(label), NULL, 10) : 0;
    return number > 0 && number < INT_MAX ? (int)number : 0;
}

static int major_from_path(const char *compiler) {
    char real[PATH_MAX];
    char *path =
        zp_program_find(strstr(compiler, "/ccache/") ? zp_base_name(compiler) : compiler, "ccache");
    bool is_known = path && realpath(path, real);
    free(path);
    if (!is_known) return 0;
    if (zp_word_matches(real, "/usr/lib*/llvm-[1-9][0-9]/bin/clang"))
        return number_after(real, "/llvm-");
    return zp_word_matches(zp_base_name(real), "clang-[1-9][0-9]")
               ? number_after(zp_base_name(real), "clang-")
               : 0;
}

int zp_compiler_major(const char *compiler, ecoprof_error *error) {
    int major = major_from_path(compiler);
    if (major) return major;

    zp_words words = {0};
    char *banner;
    ZP_WORDS_ADD(&words, compiler, "--version");
    if (!zp_process_run_tool(&words, &banner, error))
        ecoprof_fail(error, "cannot run %s; install clang, or name it in ZPROF_CC", compiler);
    else if (!(major = number_after(banner, "clang version ")))
        ecoprof_fail(error,
                     "%s is not clang, which --profile needs; name a clang in ZPROF_CC, or build "
                     "as usual and use 'zprof run PROGRAM'",
                     compiler);
    free(banner);
    zp_strings_free(&words);
    return major;
}

char *zp_compiler_plugin(int major, ecoprof_error *error) {
    char *name = zp_format("lib/zprof-%d.so", major);
    char *path = zp_installed_path(name);
    free(name);
    if (access(path, R_OK) == 0) return path;
    free(path);
    ecoprof_fail(error,
                 "there is no plugin for clang %d; install llvm-%d-dev and build zprof again, or "
                 "name another clang in ZPROF_CC",
                 major, major);
    return NULL;
}
