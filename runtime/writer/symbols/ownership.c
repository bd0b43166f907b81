/* Tells the user's code from the system's, and allocators from their callers. */
#include "writer/symbols/ownership.h"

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
    static const char *const folders[] = {"/usr/local/include/", "/nix/store/", NULL};
    /* A compiler's own headers, wherever it is installed, and those of another machine. */
    static const char *const parts[] = {"/include/c++/", "/lib/clang/",         "/lib/gcc/",
                                        "/usr/include/", "-linux-gnu/include/", "/libstdc++-v3/"};
    for (size_t i = 0; i < ZP_COUNT_OF(parts); i++)
        if (strstr(path, parts[i])) return true;
    return starts_with_any(path, folders) || zp_path_is_system_library(path);
}

bool zp_path_is_system_library(const char *path) {
    static const char *const folders[] = {"/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/", NULL};
    return starts_with_any(path, folders);
}

bool zp_is_users_source(const zp_binary *binary, const char *file) {
    return !binary->is_system && !zp_path_is_system_source(file);
}

/* What the compiler's start-up files and libstdc++.a add under names that a user could choose. */
static bool is_linked_by_compiler(const char *name) {
    static const char *const names[] = {"_init",
                                        "_fini",
                                        "frame_dummy",
                                        "register_tm_clones",
                                        "deregister_tm_clones",
                                        "execute_native_thread_routine"};
    for (size_t i = 0; i < ZP_COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return false;
}

/* A static link puts libc after the program's objects, and begins it with its entry point. */
static uint64_t find_libc_start(const zp_symbol_table *table) {
    for (size_t i = 0; i < table->ranges.count; i++) {
        uint64_t start;
        const char *name = zp_symbol_table_find(table, table->ranges.items[i].low, &start);
        if (name && zp_starts_with(name, "__libc_start_")) return start;
    }
    return UINT64_MAX;
}

bool zp_is_users_symbol(zp_binary *binary, const char *name, uint64_t start) {
    const zp_binary_identity *identity = &binary->identity;
    if (!(identity->is_executable || identity->is_probed || identity->serves_installed_program) ||
        zp_name_is_reserved(name) || is_linked_by_compiler(name))
        return false;
    if (!binary->debug_info || strcmp(name, "main") == 0) return true;
    if (!*name) return false;
    if (!binary->libc_start) binary->libc_start = find_libc_start(&binary->symbols);
    return start < binary->libc_start;
}

/* g++ also calls lambdas and OpenMP regions artificial, though the user wrote their bodies. */
static bool is_special_member(const char *name) {
    const char *last = strrchr(name, ':');
    if (!last) return false;
    last++;
    if (*last == '~' || strcmp(last, "operator=") == 0) return true;
    size_t length = strlen(last);
    const char *class_name = strstr(name, last);
    while (length && class_name != last && !strchr(":<", class_name[length]))
        class_name = strstr(class_name + 1, last);
    return class_name != last && length;
}

uint32_t zp_traits_of(const zp_declaration *declared, const char *name) {
    if (declared->is_artificial && is_special_member(name)) return ECOPROF_FUNCTION_IMPLICIT;
    if (declared->result == ZP_RESULT_MEMORY) return ECOPROF_FUNCTION_GIVES_MEMORY;
    if (!declared->result ||
        !(strcasestr(name, "alloc") || strcasestr(name, "dup") || strcasestr(name, "memalign")))
        return 0;
    return declared->result == ZP_RESULT_BYTES ? ECOPROF_FUNCTION_GIVES_BYTES
                                               : ECOPROF_FUNCTION_GIVES_OBJECT;
}
