/* Finds libclang. A profile chooses only its version, and never a path to load. */
#include "patch/clang/library.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "containers/array.h"
#include "containers/map.h"

enum { OLDEST_VERSION = 14, NEWEST_VERSION = 30 };

struct zp_clang zp_clang;

static bool load(const char *name) {
    void *library = dlopen(name, RTLD_LAZY);
    if (!library) return false;
    struct zp_clang found;
    bool is_whole = true;
#define FIND(function) is_whole &= (found.function = dlsym(library, "clang_" #function)) != NULL;
    ZP_CLANG_FUNCTIONS(FIND)
    if (is_whole) zp_clang = found;
    return is_whole;
}

/* Debian's names, and then LLVM's own. */
static bool load_version(int version) {
    char *names[] = {zp_format("libclang-%d.so.1", version),
                     zp_format("libclang-%d.so.%d", version, version),
                     zp_format("libclang.so.%d", version), zp_format("libclang.so.%d.1", version)};
    bool is_loaded = false;
    for (size_t i = 0; i < ZP_COUNT_OF(names); i++) {
        is_loaded = is_loaded || load(names[i]);
        free(names[i]);
    }
    return is_loaded;
}

bool zp_clang_load(int version, ecoprof_error *error) {
    if (zp_clang.createIndex) return true;
    const char *chosen = getenv("ZPROF_LIBCLANG");
    if (chosen && *chosen)
        return load(chosen) || ecoprof_fail(error, "--patch needs libclang, which ZPROF_LIBCLANG "
                                                   "does not name; unset it, or install libclang1");
    if (load_version(version)) return true;
    for (int other = NEWEST_VERSION; other >= OLDEST_VERSION; other--)
        if (load_version(other)) return true;
    return load("libclang.so") || load("libclang.so.13") ||
           ecoprof_fail(
               error,
               "--patch needs libclang; install libclang1-%d, or give its path in ZPROF_LIBCLANG",
               version >= OLDEST_VERSION ? version : OLDEST_VERSION);
}

char *zp_clang_text(CXString string) {
    char *text = zp_format("%s", zp_clang.getCString(string) ?: "");
    zp_clang.disposeString(string);
    return text;
}

uint64_t zp_clang_hash(CXString string) {
    uint64_t hash = zp_hash_text(zp_clang.getCString(string) ?: "");
    zp_clang.disposeString(string);
    return hash;
}
