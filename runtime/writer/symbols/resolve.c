/* From an address to its frames. Each function is named once, and then found by a key. */
#include <inttypes.h>

#include "writer/base/files.h"
#include "writer/symbols/binary.h"
#include "writer/symbols/go_table.h"
#include "writer/symbols/openmp.h"
#include "writer/symbols/ownership.h"

static const zp_function *remember(zp_binary *binary, uint32_t *slot, zp_function function) {
    function.is_allocator = zp_name_is_allocator(function.names.name);
    zp_function *kept = zp_pool_zeroed(&binary->pool, sizeof *kept);
    *kept = function;
    ZP_PUSH(&binary->functions, kept);
    *slot = binary->functions.count;
    return kept;
}

/* The symbol supplies what terse debug information leaves out. `address` is in the function's own
 * code, or 0 in an inlined call. */
static const char *symbol_of(zp_binary *binary, const zp_declaration *declared, uint64_t address) {
    if (declared->linkage_name) return declared->linkage_name;
    if (declared->address || declared->file) address = declared->address;
    const char *symbol = address ? zp_symbol_table_find(&binary->symbols, address, &address) : NULL;
    /* Where the linker has folded identical functions, it may be another's. */
    bool is_plain = declared->name && !strpbrk(declared->name, "<~( =:") &&
                    !zp_starts_with(declared->name, "operator");
    return symbol && is_plain && !strstr(symbol, declared->name) ? NULL : symbol;
}

/* Line tables give an inlined member only its bare name. A copy that is not inlined has code on the
 * same line, and a symbol. That of a template may be another instance's. */
static const char *symbol_of_twin(zp_binary *binary, const char *bare_name, uint64_t address,
                                  zp_position here) {
    zp_addresses same_line = {0};
    const char *twin = NULL;
    bool has_line =
        here.file && here.line &&
        zp_debug_info_code_above(binary->debug_info, address, here, &same_line) == here.line;
    for (size_t i = 0; has_line && i < same_line.count; i++) {
        const char *symbol = zp_symbol_table_find(&binary->symbols, same_line.items[i], &address);
        if (!symbol || symbol == twin || !strstr(symbol, bare_name)) continue;
        zp_source_frames frames = {0};
        zp_debug_info_resolve(binary->debug_info, same_line.items[i], &frames);
        free(frames.items);
        if (frames.count != 1) continue;
        has_line = !twin && !strchr(zp_symbol_names_make(&binary->pool, symbol, NULL).name, '<');
        twin = symbol;
    }
    free(same_line.items);
    return has_line ? twin : NULL;
}

/* Names the function if its symbol says only that it is some OpenMP region. */
static void name_region(zp_binary *binary, zp_function *function, uint64_t address,
                        zp_position here) {
    function->is_region = zp_ends_with(function->names.name, ZP_OPENMP_REGION);
    if (strcmp(function->names.name, ZP_OPENMP_REGION) != 0 || !binary->debug_info) return;
    if (function->line) here = (zp_position){function->file, function->line, 0};
    function->names = zp_openmp_region_names(binary, address, here);
}

static const zp_function *from_declaration(zp_binary *binary, const zp_declaration *declared,
                                           uint64_t address, bool is_inlined, zp_position here) {
    uint32_t *slot = zp_map_at(&binary->by_declaration, (uintptr_t)declared);
    if (*slot) return binary->functions.items[*slot - 1];
    const char *symbol = symbol_of(binary, declared, is_inlined ? 0 : address);
    if (!symbol && is_inlined && !declared->file)
        symbol = symbol_of_twin(binary, declared->name, address, here);
    zp_function function = {
        .names = zp_symbol_names_make(&binary->pool, symbol, declared->name),
        .file = declared->file ? declared->file : here.file,
        .line = declared->line,
    };
    name_region(binary, &function, address, here);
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
    name_region(binary, &function, start, position);
    function.is_user = function.file ? zp_is_users_source(binary, function.file)
                                     : zp_is_users_symbol(binary, function.names.name, start);
    return function;
}

/* Its dots are part of its name, and no suffix of a clone. */
static zp_function describe_go_function(zp_binary *binary, const char *name, uint64_t start) {
    return (zp_function){.names.name = name, .is_user = zp_is_users_symbol(binary, name, start)};
}

static zp_function describe_stub(zp_binary *binary, const char *target) {
    if (!target) return (zp_function){.names.name = "[plt]"};
    const char *name = zp_symbol_names_make(&binary->pool, target, NULL).name;
    return (zp_function){.names.name = zp_pool_format(&binary->pool, "%s@plt", name)};
}

static zp_function describe_offset(zp_binary *binary, zp_code_extent extent) {
    uint64_t start = extent.start;
    const char *name =
        zp_pool_format(&binary->pool, "%s+0x%" PRIx64 "%s", zp_base_name(binary->identity.path),
                       start, extent.is_gap ? ".." : "");
    if (extent.gap_end) name = zp_pool_format(&binary->pool, "%s%" PRIx64, name, extent.gap_end);
    return (zp_function){
        .names.name = name, .is_offset = true, .is_user = zp_is_users_symbol(binary, "", start)};
}

static const zp_function *from_symbols(zp_binary *binary, uint64_t address) {
    /* The vdso's code is in static functions, and its caller's name says what it does. */
    static const zp_function vdso = {.names.name = "[vdso]"};
    if (binary->identity.is_vdso) return &vdso;

    uint64_t start = address;
    const char *target = NULL;
    const char *go_name = zp_go_function_find(
        zp_elf_contents(binary->code.elf, binary->code.go_table), address, &start);
    const char *symbol =
        go_name ? go_name : zp_symbol_table_find(&binary->symbols, address, &start);
    bool is_stub = (!symbol || strcmp(symbol, "_init") == 0) &&
                   zp_plt_find(&binary->code, &binary->symbols, address, &target);
    zp_code_extent extent = {.start = is_stub ? address : start};
    if (!is_stub && !symbol) extent = zp_extent_at(&binary->code, address);

    uint32_t *slot = zp_map_at(&binary->by_address, extent.start);
    if (*slot) return binary->functions.items[*slot - 1];
    return remember(binary, slot,
                    is_stub   ? describe_stub(binary, target)
                    : go_name ? describe_go_function(binary, go_name, start)
                    : symbol  ? describe_symbol(binary, symbol, start)
                              : describe_offset(binary, extent));
}

/* gcc may split a function and then inline the piece back, as a call from where the function is
 * declared. clang wraps a region in another. Neither is a call that the source makes. */
static bool is_rest_of(const zp_frame *caller, const zp_function *function,
                       const zp_declaration *declared) {
    if (caller->function->is_region && function->is_region) return true;
    return declared->column && caller->position.column == declared->column &&
           caller->position.line == declared->line &&
           strcmp(caller->function->names.name, function->names.name) == 0;
}

const zp_frame *zp_binary_resolve(zp_binary *binary, uint64_t address, size_t *count) {
    zp_source_frames *found = &binary->source_frames;
    found->count = binary->frames.count = 0;
    if (binary->debug_info) zp_debug_info_resolve(binary->debug_info, address, found);
    if (!found->count) ZP_PUSH(found, (zp_source_frame){0});

    for (size_t i = 0; i < found->count; i++) {
        const zp_source_frame *source = &found->items[i];
        if (!source->function && i > 0) continue;
        zp_frame frame = {.position = source->position};
        frame.function = source->function ? from_declaration(binary, source->function, address,
                                                             i > 0, source->position)
                                          : from_symbols(binary, address);
        zp_frame *caller = i ? &binary->frames.items[binary->frames.count - 1] : NULL;
        if (caller && is_rest_of(caller, frame.function, source->function))
            caller->position = frame.position;
        else
            ZP_PUSH(&binary->frames, frame);
    }
    zp_frame *outer = binary->frames.items;
    const char *symbol = zp_symbol_table_find(&binary->symbols, address, &(uint64_t){0});
    outer->may_continue =
        outer->function->is_region || (symbol && zp_symbol_is_called_part(symbol));
    *count = binary->frames.count;
    return outer;
}
