/* Tells the user's code from the system's, and allocators from their callers. */
#include "abi/allocators.h"
#include "writer/base/files.h"
#include "writer/symbols/names.h"

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !zp_starts_with(text, *prefixes)) prefixes++;
    return *prefixes != NULL;
}

/* std::allocator also constructs and destroys, which is the work of its caller's types. */
static bool is_standard_allocator(const char *name) {
    static const char *const classes[] = {"allocator<",     "allocator_traits<", "__new_allocator<",
                                          "new_allocator<", "__alloc_traits<",   NULL};
    static const char *const functions[] = {"__libcpp_allocate", "__libcpp_deallocate",
                                            "__libcpp_operator_", "__do_deallocate_", NULL};
    if (!zp_starts_with(name, "std::") && !zp_starts_with(name, "__gnu_cxx::")) return false;
    name = strstr(name, "::") + 2;
    if (zp_starts_with(name, "__1::")) name += strlen("__1::");
    return starts_with_any(name, functions) ||
           (starts_with_any(name, classes) &&
            (zp_ends_with(name, "::allocate") || zp_ends_with(name, "::deallocate") ||
             zp_ends_with(name, "::allocate_at_least")));
}

bool zp_name_is_allocator(const char *name) {
#define ALLOCATOR_NAME(id, symbol, shape, shown) shown,
    static const char *const entry_points[] = {ZP_ALLOCATORS(ALLOCATOR_NAME)};
    for (size_t i = 0; i < ZP_COUNT_OF(entry_points); i++)
        if (strcmp(name, entry_points[i]) == 0) return true;
    return is_standard_allocator(name);
}

bool zp_name_is_reserved(const char *name) {
    static const char *const prefixes[] = {"std::", "__",       "_start", "_dl_",
                                           "_IO_",  "_Unwind_", NULL};
    return starts_with_any(name, prefixes);
}

bool zp_path_is_system_source(const char *path) {
    static const char *const folders[] = {"/usr/include/", "/usr/local/include/", "/usr/src/debug/",
                                          "/nix/store/", NULL};
    /* A compiler's own headers, wherever it is installed. */
    static const char *const parts[] = {"/include/c++/", "/lib/clang/", "/lib/gcc/",
                                        "/sysroot/usr/include/", "/libstdc++-v3/"};
    for (size_t i = 0; i < ZP_COUNT_OF(parts); i++)
        if (strstr(path, parts[i])) return true;
    return starts_with_any(path, folders) || zp_path_is_system_library(path);
}

bool zp_path_is_system_library(const char *path) {
    static const char *const folders[] = {"/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/", NULL};
    return starts_with_any(path, folders);
}
