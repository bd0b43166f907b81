/* From a symbol of any language to its names, and what a compiler's suffix on it means. */
#include "writer/symbols/names.h"

#include <ctype.h>

#include "writer/base/files.h"
#include "writer/symbols/cxx_names.h"
#include "writer/symbols/rust_names.h"

/* glibc has a version of each string function for each processor: __memcpy_avx_unaligned_erms. */
static const char *plain_c_name(zp_pool *pool, const char *name) {
    static const char *const processors[] = {"_avx", "_evex", "_sse", "_ssse3", "_erms", "_fma"};
    /* These are common words, or short, so they count only after mem or str. */
    static const char *const arm_processors[] = {
        "_generic", "_simd",    "_advsimd", "_asimd", "_nosimd", "_sve",      "_mte",   "_mops",
        "_zva",     "_kunpeng", "_a64fx",   "_emag",  "_oryon",  "_thunderx", "_falkor"};
    if (zp_starts_with(name, "__GI_")) name += strlen("__GI_");
    if (!zp_starts_with(name, "__") || !name[2]) return name;
    const char *stem = name + (zp_starts_with(name, "__ieee754_") ? strlen("__ieee754_") : 2);
    for (size_t i = 0; i < ZP_COUNT_OF(processors); i++) {
        const char *suffix = strstr(stem, processors[i]);
        if (suffix && suffix > stem) return zp_pool_text(pool, stem, (size_t)(suffix - stem));
    }
    const char *last = strrchr(stem, '_');
    if (!last || !(zp_starts_with(stem, "mem") || zp_starts_with(stem, "str"))) return name;
    for (size_t i = 0; i < ZP_COUNT_OF(arm_processors); i++)
        if (zp_starts_with(last, arm_processors[i]))
            return zp_pool_text(pool, stem, (size_t)(last - stem));
    return name;
}

/* gcc writes f._omp_fn.0; clang writes f.omp_outlined, and before version 17 only the suffix. */
const char *zp_symbol_openmp_suffix(const char *symbol) {
    return strstr(symbol, "._omp_") ?: strstr(symbol, ".omp_") ?: strstr(symbol, ".omp.");
}

bool zp_symbol_is_called_part(const char *symbol) {
    const char *cold = strstr(symbol, ".cold.");
    return strstr(symbol, ".part.") || (cold && isdigit((unsigned char)cold[strlen(".cold.")]));
}

zp_symbol_names zp_symbol_names_of_region(zp_pool *pool, const zp_symbol_names *function) {
    if (!function) return (zp_symbol_names){.name = ZP_OPENMP_REGION};
    zp_symbol_names names = {.name = zp_pool_format(pool, "%s " ZP_OPENMP_REGION, function->name)};
    if (function->full_name)
        names.full_name = zp_pool_format(pool, "%s " ZP_OPENMP_REGION, function->full_name);
    return names;
}

static zp_symbol_names name_original(zp_pool *pool, const char *symbol, const char *source_name) {
    zp_symbol_names names;
    if (symbol && zp_rust_names(pool, symbol, &names)) return names;
    /* Static constructors are named after their file, dots and all. */
    if (symbol && *symbol && !zp_starts_with(symbol, "_GLOBAL__")) {
        if (source_name && strcmp(source_name, symbol) == 0) source_name = NULL;
        symbol = zp_pool_text(pool, symbol, 1 + strcspn(symbol + 1, ".@"));
    }
    if (symbol && zp_starts_with(symbol, "_Z")) return zp_cxx_names(pool, symbol, source_name);
    const char *whole = source_name ?: symbol ?: "[unnamed]";
    const char *name = plain_c_name(pool, whole);
    return (zp_symbol_names){.name = name, .full_name = name == whole ? NULL : whole};
}

zp_symbol_names zp_symbol_names_make(zp_pool *pool, const char *symbol, const char *source_name) {
    const char *suffix = symbol ? zp_symbol_openmp_suffix(symbol) : NULL;
    /* Two dots are how Rust's older mangling writes "::". */
    if (!suffix || (suffix > symbol && suffix[-1] == '.'))
        return name_original(pool, symbol, source_name);
    if (suffix == symbol) return zp_symbol_names_of_region(pool, NULL);
    zp_symbol_names function =
        name_original(pool, zp_pool_text(pool, symbol, (size_t)(suffix - symbol)), NULL);
    return zp_symbol_names_of_region(pool, &function);
}
