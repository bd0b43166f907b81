#include "analysis/memory/runtime_blocks.h"

#include <stdlib.h>
#include <string.h>

#include "containers/strings.h"

/* Starts of the names of functions that keep all that they allocate. */
static const char *const keepers[] = {
    "_IO_file_doallocate",
    "_IO_wfile_doallocate",
    "__GI__IO_file_doallocate",
    "_GLOBAL__sub_I_eh_alloc",
    "std::ios_base::sync_with_stdio",
    "_dl_allocate_tls",
    "allocate_dtv",
    "_dl_non_dynamic_init",
    "_dl_init_paths",
    "__new_exitfn",
    "__cxa_atexit",
    "setlocale",
    "tzset",
    "__tz_convert",
    "localtime",
    "gmtime",
    "mktime",
};

static const char *const libraries[] = {"libc.so", "libstdc++.so", "libc++.so", "libc++abi.so",
                                        "libgcc_s.so"};

static bool starts_with_any(const char *text, const char *const *starts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (zp_starts_with(text, starts[i])) return true;
    return false;
}

/* Goes up from the allocator until the code is no longer the runtime's. A block is its own if that
 * leads to the loader, or to no caller at all, as from a library's initializer. */
static bool is_runtimes(const ecoprof *profile, ecoprof_id stack) {
    bool is_in_library = false;
    for (; stack; stack = profile->stacks.items[stack].parent) {
        const ecoprof_function *function =
            &profile->functions.items[zp_stack_frame(profile, stack)->function];
        if (function->flags & ECOPROF_FUNCTION_ALLOCATOR) continue;
        if (function->flags & ECOPROF_FUNCTION_USER) return false;
        if (function->flags & ECOPROF_FUNCTION_SYNTHETIC)
            return is_in_library && strcmp(ecoprof_text(profile, function->name), "[program]") == 0;
        const char *path = ecoprof_text(profile, profile->modules.items[function->module].path);
        const char *binary = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
        if (zp_starts_with(binary, "ld-linux") ||
            starts_with_any(ecoprof_text(profile, function->name), keepers, ZP_COUNT_OF(keepers)))
            return true;
        is_in_library = starts_with_any(binary, libraries, ZP_COUNT_OF(libraries));
        if (!is_in_library && strstr(binary, ".so")) return false;
    }
    return false;
}

zp_selection zp_select_without_runtime_blocks(const zp_selection *whole) {
    const ecoprof *profile = whole->profile;
    zp_selection narrowed = *whole;
    narrowed.marks = zp_allocate(profile->stacks.count, sizeof *narrowed.marks);
    memcpy(narrowed.marks, whole->marks, profile->stacks.count * sizeof *narrowed.marks);
    zp_metric_rows rows = zp_metric_rows_in(profile, ZP_METRIC_LIVE_BLOCKS);
    for (size_t row = 0; row < rows.row_count; row++)
        if (rows.amounts[row] && is_runtimes(profile, rows.stacks[row]))
            narrowed.marks[rows.stacks[row]] = 0;
    return narrowed;
}

zp_runtime_share zp_runtime_blocks(const zp_selection *selection) {
    zp_selection rest = zp_select_without_runtime_blocks(selection);
    zp_runtime_share share = {
        zp_total(selection, ZP_METRIC_LIVE_BLOCKS) - zp_total(&rest, ZP_METRIC_LIVE_BLOCKS),
        zp_total(selection, ZP_METRIC_LIVE_BYTES) - zp_total(&rest, ZP_METRIC_LIVE_BYTES)};
    free(rest.marks);
    return share;
}
