/* A function's distance is the number of library folders in its path. The nearest functions are the
 * user's: so a project that itself lies under vendor/ keeps its lines, and its own deps/ is still a
 * library. */
#include "analysis/costs/ownership.h"

#include "containers/map.h"
#include "containers/strings.h"

enum { RUST_LIBRARY_DISTANCE = 1000, NEVER_OWN = 1000000 };

#define PACKAGED_SOURCES "/usr/src/debug/"

static unsigned count_folders(const char *path, const char *const *folders, size_t count) {
    unsigned found = 0;
    for (const char *at = path; at; at = strchr(at, '/') ? strchr(at, '/') + 1 : NULL)
        for (size_t i = 0; i < count; i++) found += zp_starts_with(at, folders[i]);
    return found;
}

static unsigned distance_of_path(const char *path) {
    static const char *const libraries[] = {
        "third_party/", "third-party/",  "thirdparty/",      "3rdparty/",   "vendor/",
        "external/",    "deps/",         "_deps/",           "vcpkg/",      "vcpkg_installed/",
        ".conan/",      ".conan2/",      ".cargo/registry/", ".cargo/git/", "cargo/registry/",
        "cargo/git/",   "usr/src/debug/"};
    static const char *const rust[] = {"rustc/", "usr/src/rustc-", "rustlib/", "rust/deps/"};
    if (count_folders(path, rust, ZP_COUNT_OF(rust)) || strstr(path, "library/core/src/") ||
        strstr(path, "library/alloc/src/") || strstr(path, "library/std/src/"))
        return RUST_LIBRARY_DISTANCE;
    return count_folders(path, libraries, ZP_COUNT_OF(libraries));
}

static bool is_rust_library_symbol(const ecoprof *profile, const ecoprof_function *function) {
    static const char *const crates[] = {"core::", "alloc::", "std::", "hashbrown::"};
    const char *symbol = ecoprof_text(profile, function->linkage_name);
    const char *name = ecoprof_text(profile, function->name);
    if (!zp_starts_with(symbol, "_R") && !strstr(symbol, "17h")) return false;
    for (size_t i = 0; i < ZP_COUNT_OF(crates); i++)
        if (zp_starts_with(name + (*name == '<'), crates[i])) return true;
    return false;
}

/* Earlier versions of the writer took all packaged sources for the system's. */
static bool may_be_own(const ecoprof *profile, const ecoprof_function *function) {
    if (function->flags & (ECOPROF_FUNCTION_ALLOCATOR | ECOPROF_FUNCTION_SYNTHETIC)) return false;
    const char *file = ecoprof_text(profile, function->file);
    return (function->flags & ECOPROF_FUNCTION_USER) ||
           (zp_starts_with(file, PACKAGED_SOURCES) && !strstr(file, "/include/c++/") &&
            !strstr(file, "/libstdc++-v3/"));
}

/* `known` maps a path to its distance plus 1. */
static unsigned distance_of(const ecoprof *profile, const ecoprof_function *function,
                            zp_map *known) {
    if (!may_be_own(profile, function)) return NEVER_OWN;
    if (!function->file && is_rust_library_symbol(profile, function)) return RUST_LIBRARY_DISTANCE;
    ecoprof_string path = function->file;
    if (!path) return 0;
    uint32_t *distance = zp_map_at(known, path);
    if (!*distance) *distance = 1 + distance_of_path(ecoprof_text(profile, path));
    return *distance - 1 + ((function->flags & ECOPROF_FUNCTION_ISYSTEM) != 0);
}

static void apply_defaults(const ecoprof *profile, bool *is_own) {
    unsigned *distances = zp_allocate(profile->functions.count, sizeof *distances);
    unsigned nearest = NEVER_OWN - 1;
    bool has_own_symbol = false;
    zp_map known = {0};
    for (size_t id = 1; id < profile->functions.count; id++) {
        const ecoprof_function *function = &profile->functions.items[id];
        distances[id] = distance_of(profile, function, &known);
        /* Code without a file has no lines to offer in place of those that it would push out. */
        if (function->file && distances[id] < nearest) nearest = distances[id];
        has_own_symbol |= !function->file && !distances[id];
    }
    /* Rust's library brings its lines even to a program that was built without any. */
    if (nearest == NEVER_OWN - 1 || (nearest >= RUST_LIBRARY_DISTANCE && has_own_symbol))
        nearest = 0;
    for (size_t id = 1; id < profile->functions.count; id++) is_own[id] = distances[id] <= nearest;
    zp_map_free(&known);
    free(distances);
}

bool zp_function_is_nameless(const ecoprof *profile, ecoprof_id id) {
    const ecoprof_function *function = &profile->functions.items[id];
    return !function->file && strstr(ecoprof_text(profile, function->name), "+0x");
}

static bool is_stripped_program(const ecoprof *profile, const bool *is_own) {
    bool has_nameless = false;
    for (size_t id = 1; id < profile->functions.count; id++) {
        if (!is_own[id]) continue;
        if (profile->functions.items[id].file) return false;
        has_nameless |= zp_function_is_nameless(profile, id);
    }
    return has_nameless;
}

/* Whether it is in a library other than the language's own runtime. */
static bool may_stand_in(const ecoprof *profile, const ecoprof_function *function) {
    static const char *const runtimes[] = {"libc.so",  "libm.so",     "libstdc++.",
                                           "libc++",   "libgcc_s.",   "ld-linux",
                                           "libzprof", "libpthread.", "linux-vdso"};
    const char *name = ecoprof_text(profile, function->name);
    if (!function->module || function->flags || *name == '[' || zp_starts_with(name, "std::") ||
        zp_starts_with(name, "__") || strcmp(name, "_start") == 0 || zp_ends_with(name, "@plt"))
        return false;
    const char *binary =
        zp_base_name(ecoprof_text(profile, profile->modules.items[function->module].path));
    for (size_t i = 0; i < ZP_COUNT_OF(runtimes); i++)
        if (zp_starts_with(binary, runtimes[i])) return false;
    return true;
}

/* A stripped program has only offsets to show, which must not hide the names that its libraries
 * export. A library's own offsets fold into those, except where another binary calls them. */
static void add_libraries(const ecoprof *profile, bool *is_own) {
    const ecoprof_function *functions = profile->functions.items;
    const ecoprof_frame *frames = profile->frames.items;
    const ecoprof_stack *stacks = profile->stacks.items;
    bool *is_entry = zp_allocate(profile->functions.count, sizeof *is_entry);
    for (size_t id = 1; id < profile->stacks.count; id++) {
        ecoprof_id callee = frames[stacks[id].frame].function;
        ecoprof_id caller = frames[stacks[stacks[id].parent].frame].function;
        is_entry[callee] |= functions[callee].module != functions[caller].module;
    }
    for (size_t id = 1; id < profile->functions.count; id++)
        is_own[id] |= may_stand_in(profile, &functions[id]) &&
                      (is_entry[id] || !zp_function_is_nameless(profile, id));
    free(is_entry);
}

static void apply_rule(const ecoprof *profile, zp_code_rule rule, bool *is_own) {
    zp_code_match *matches = zp_match_code(profile, rule.pattern);
    for (size_t id = 1; id < profile->functions.count; id++) {
        const ecoprof_function *function = &profile->functions.items[id];
        if (!matches[id]) continue;
        /* To claim a binary is not to claim the standard library's code in it. */
        bool is_systems =
            matches[id] == ZP_MATCHES_BINARY && !may_be_own(profile, function) &&
            (function->file || zp_starts_with(ecoprof_text(profile, function->name), "std::"));
        is_own[id] = rule.kind == ZP_RULE_OWN && !is_systems &&
                     !(function->flags & (ECOPROF_FUNCTION_ALLOCATOR | ECOPROF_FUNCTION_SYNTHETIC));
    }
    free(matches);
}

bool *zp_own_functions(const ecoprof *profile, const zp_filters *filters) {
    bool *is_own = zp_allocate(profile->functions.count, sizeof *is_own);
    apply_defaults(profile, is_own);
    if (is_stripped_program(profile, is_own)) add_libraries(profile, is_own);
    for (size_t i = 0; i < filters->rule_count; i++)
        if (filters->rules[i].kind != ZP_RULE_WRAPPER)
            apply_rule(profile, filters->rules[i], is_own);
    return is_own;
}

bool zp_file_is_own(const zp_filters *filters, const char *path, const char *own_path) {
    bool is_own = distance_of_path(path) <= distance_of_path(own_path);
    for (const zp_code_rule *rule = filters->rules;
         rule && rule < filters->rules + filters->rule_count; rule++)
        if (rule->kind != ZP_RULE_WRAPPER && zp_glob_matches_path(rule->pattern, path))
            is_own = rule->kind == ZP_RULE_OWN;
    return is_own;
}

/* Compilers place an implicit member on the line that opens its class. */
static bool is_declared_by_compiler(const char *name, const char *line) {
    const char *member = strrchr(name, ':');
    if (!member || !line) return false;
    member++;
    bool is_assignment = strcmp(member, "operator=") == 0;
    const char *class_name = member + (*member == '~');
    if (!is_assignment && *member != '~' && strstr(name, class_name) == class_name) return false;
    const char *body = strchr(line, '{');
    if (!body && (strstr(line, "= default") || strstr(line, "=default"))) return true;
    const char *start = line + strspn(line, " \t");
    if (!zp_starts_with(start, "struct ") && !zp_starts_with(start, "class ")) return false;
    return !strchr(line, '(') && (is_assignment || strstr(line, class_name));
}

bool zp_frame_is_compiler_made(const ecoprof *profile, const ecoprof_frame *frame) {
    const ecoprof_function *function = &profile->functions.items[frame->function];
    if (frame->line && frame->line != function->line) return false;
    /* The text decides for a member that is defaulted, and for a profile without the flag. */
    return (function->flags & ECOPROF_FUNCTION_IMPLICIT) ||
           (strchr(ecoprof_text(profile, function->name), ':') &&
            is_declared_by_compiler(ecoprof_text(profile, function->name),
                                    ecoprof_find_source(profile, function->file, function->line)));
}
