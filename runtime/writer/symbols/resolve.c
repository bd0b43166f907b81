/* From an address to its frames. Each function is named once, and then found by a key. */
#include <inttypes.h>

#include "writer/base/files.h"
#include "writer/symbols/binary.h"
#include "writer/symbols/ownership.h"

static const zp_function *remember(zp_binary *binary, uint32_t *slot, zp_function function) {
    function.is_allocator = zp_name_is_allocator(function.names.name);
    zp_function *kept = zp_pool_zeroed(&binary->pool, sizeof *kept);
    *kept = function;
    ZP_PUSH(&binary->functions, kept);
    *slot = binary->functions.count;
    return kept;
}

/* `symbol`, which may be NULL, supplies what terse debug information leaves out. */
static const zp_function *from_declaration(zp_binary *binary, const zp_declaration *declared,
                                           const char *symbol, const char *file_here) {
    uint32_t *slot = zp_map_at(&binary->by_declaration, (uintptr_t)declared);
    if (*slot) return binary->functions.items[*slot - 1];
    bool is_terse = !declared->linkage_name && !declared->file;
    zp_function function = {
        .names = zp_symbol_names_make(&binary->pool, is_terse ? symbol : declared->linkage_name,
                                      declared->name),
        .file = declared->file ? declared->file : file_here,
        .line = declared->line,
    };
    function.is_user = function.file ? zp_is_users_source(binary, function.file)
                                     : zp_is_users_symbol(binary, function.names.name, 0);
    function.traits = zp_traits_of(declared, function.names.name);
    return remember(binary, slot, function);
}

/* Where a unit has lines but no functions, a function's first instruction gives its place. */
static zp_position position_of_start(zp_binary *binary, uint64_t start) {
    zp_source_frames frames = {0};
    if (binary->debug_info) zp_debug_info_resolve(binary->debug_info, start, &frames);
    zp_position position = frames.count ? frames.items[0].position : (zp_position){0};
    free(frames.items);
    return position;
}

static zp_function describe_symbol(zp_binary *binary, const char *symbol, uint64_t start) {
    zp_position position = position_of_start(binary, start);
    zp_function function = {.names = zp_symbol_names_make(&binary->pool, symbol, NULL),
                            .file = position.file,
                            .line = position.line};
    function.is_user = function.file ? zp_is_users_source(binary, function.file)
                                     : zp_is_users_symbol(binary, function.names.name, start);
    return function;
}

static zp_function describe_stub(zp_binary *binary, const char *target) {
    if (!target) return (zp_function){.names.name = "[plt]"};
    const char *name = zp_symbol_names_make(&binary->pool, target, NULL).name;
    return (zp_function){.names.name = zp_pool_format(&binary->pool, "%s@plt", name)};
}

static zp_function describe_offset(zp_binary *binary, uint64_t start) {
    const char *name =
        zp_pool_format(&binary->pool, "%s+0x%" PRIx64, zp_base_name(binary->identity.path), start);
    return (zp_function){.names.name = name, .is_user = zp_is_users_symbol(binary, "", start)};
}

static const zp_function *from_symbols(zp_binary *binary, uint64_t address) {
    /* The vdso's code is in static functions, and its caller's name says what it does. */
    static const zp_function vdso = {.names.name = "[vdso]"};
    if (binary->identity.is_vdso) return &vdso;

    uint64_t start = address;
    const char *target = NULL;
    const char *symbol = zp_symbol_table_find(&binary->symbols, address, &start);
    bool is_stub = (!symbol || strcmp(symbol, "_init") == 0) &&
                   zp_plt_find(&binary->code, &binary->symbols, address, &target);
    if (is_stub)
        start = address;
    else if (!symbol)
        start = zp_function_start(&binary->code, address);

    uint32_t *slot = zp_map_at(&binary->by_address, start);
    if (*slot) return binary->functions.items[*slot - 1];
    return remember(binary, slot,
                    is_stub  ? describe_stub(binary, target)
                    : symbol ? describe_symbol(binary, symbol, start)
                             : describe_offset(binary, start));
}

const zp_frame *zp_binary_resolve(zp_binary *binary, uint64_t address, size_t *count) {
    zp_source_frames *found = &binary->source_frames;
    found->count = binary->frames.count = 0;
    if (binary->debug_info) zp_debug_info_resolve(binary->debug_info, address, found);
    if (!found->count) ZP_PUSH(found, (zp_source_frame){0});

    for (size_t i = 0; i < found->count; i++) {
        const zp_source_frame *source = &found->items[i];
        if (!source->function && i > 0) continue;
        uint64_t start;
        const char *symbol =
            i || !source->function ? NULL : zp_symbol_table_find(&binary->symbols, address, &start);
        zp_frame frame = {.position = source->position};
        frame.function = source->function ? from_declaration(binary, source->function, symbol,
                                                             source->position.file)
                                          : from_symbols(binary, address);
        ZP_PUSH(&binary->frames, frame);
    }
    *count = binary->frames.count;
    return binary->frames.items;
}
