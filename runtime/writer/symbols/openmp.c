/* A region's lines have left their function, all but that of the pragma, which starts the threads.
 * So the region belongs to whatever has code on the nearest line at or above it. */
#include "writer/symbols/openmp.h"

enum { MAX_LINES_TRIED = 500 };

static bool name_owner(zp_binary *binary, uint64_t address, uint32_t line, bool is_at_pragma,
                       zp_symbol_names *names) {
    zp_source_frames frames = {0};
    zp_debug_info_resolve(binary->debug_info, address, &frames);
    zp_source_frame inner = frames.count ? frames.items[frames.count - 1] : (zp_source_frame){0};
    free(frames.items);
    if (inner.position.line != line) return false;
    uint64_t start;
    const char *symbol = inner.function ? inner.function->linkage_name
                                        : zp_symbol_table_find(&binary->symbols, address, &start);
    if (symbol ? zp_symbol_openmp_suffix(symbol) != NULL : !inner.function) return false;
    *names =
        zp_symbol_names_make(&binary->pool, symbol, inner.function ? inner.function->name : NULL);
    /* Further up, a lambda is more likely the region's neighbour than its holder. */
    return is_at_pragma || !strstr(names->name, "{lambda");
}

/* The instances of a template share their lines, so none of them may be singled out. */
static zp_symbol_names common_part(zp_pool *pool, zp_symbol_names one, zp_symbol_names other) {
    if (strcmp(one.name, other.name) == 0) return one;
    const char *last_close = strrchr(one.name, '>');
    if (!last_close) return one;
    return (zp_symbol_names){.name = zp_pool_format(pool, "%.*s<...%s", (int)strcspn(one.name, "<"),
                                                    one.name, last_close)};
}

zp_symbol_names zp_openmp_region_names(zp_binary *binary, uint64_t address, zp_position start) {
    zp_symbol_names owner = {0}, next;
    zp_addresses found = {0};
    zp_position at = start;
    for (int i = 0; i < MAX_LINES_TRIED && !owner.name && at.file && at.line; i++) {
        uint32_t line = zp_debug_info_code_above(binary->debug_info, address, at, &found);
        for (size_t k = 0; k < found.count; k++)
            if (name_owner(binary, found.items[k], line, line == start.line, &next))
                owner = owner.name ? common_part(&binary->pool, owner, next) : next;
        at.line = line ? line - 1 : 0;
    }
    free(found.items);
    return zp_symbol_names_of_region(&binary->pool, owner.name ? &owner : NULL);
}
