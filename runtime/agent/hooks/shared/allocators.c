/* A hook for every entry point of abi/allocators.h. The program keeps its own allocator.
 *
 * Most calls go through zp_heap_call. Under glibc the commonest skip it, and so do the C++
 * library's operators, which would only call malloc and free. */
#include "hooks/shared/allocators.h"

#include "base/text.h"
#include "core/process/pause.h"
#include "core/process/process.h"
#include "features/heap/early.h"
#include "features/heap/heap.h"
#include "features/heap/quick.h"
#include "libc/symbols.h"
#include "lifecycle/start.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MALLOCX_ALIGNMENT_MASK 0x3f
#define MALLOCX_ZERO 0x40

#define PARAMETERS uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth

#define DECLARE_HOOK(id, symbol, shape, name)                                                      \
    ZP_EXPORT zp_entry_point zp_hook_##id __asm__(#symbol);
ZP_ALLOCATORS(DECLARE_HOOK)

#define SYMBOL_OF(id, symbol, shape, name) #symbol,
static const char *const symbols[ZP_ALLOCATOR_COUNT] = {ZP_ALLOCATORS(SYMBOL_OF)};

static zp_entry_point *next[ZP_ALLOCATOR_COUNT];
static bool is_started, is_direct, are_operators_direct, is_hidden;

ZP_INLINE bool is_operator(zp_allocator id) {
    return id >= ZP_ALLOCATOR_NEW;
}

static bool is_cxx_library(const char *binary) {
    return zp_after_prefix(binary, "libstdc++.") || zp_after_prefix(binary, "libc++");
}

zp_allocator_facts zp_allocator_hooks_start(void) {
    bool is_glibc = true, has_library_operators = true;
    for (zp_allocator id = 0; id < ZP_ALLOCATOR_COUNT; id++) {
        zp_symbol symbol = zp_symbol_find(symbols[id], ZP_AFTER_AGENT);
        next[id] = (zp_entry_point *)symbol.address;
        if (symbol.address && is_operator(id))
            has_library_operators &= is_cxx_library(symbol.binary);
        else if (symbol.address)
            is_glibc &= zp_after_prefix(symbol.binary, "libc.so") != NULL;
        if (id == ZP_ALLOCATOR_MALLOC || is_operator(id))
            is_hidden |= zp_symbol_find(symbols[id], ZP_BEFORE_AGENT).address != NULL;
    }
    is_direct = is_glibc && !is_hidden;
    are_operators_direct = is_direct && has_library_operators;
    is_started = true;
    bool is_sanitizer = zp_symbol_find("__sanitizer_get_allocated_size", ZP_BEFORE_AGENT).address;
    return (zp_allocator_facts){is_glibc, is_hidden, is_sanitizer};
}

void zp_allocator_hooks_forget(void) {
    for (zp_allocator id = ZP_ALLOCATOR_NEW; id < ZP_ALLOCATOR_COUNT; id++) next[id] = NULL;
}

/* Where another library has claimed the first constructor, the agent starts at its first hook. */
static bool has_started(void) {
    static void *volatile relocated = (void *)&relocated;
    if (!is_started && relocated == &relocated && environ) zp_agent_start(environ);
    return is_started;
}

static void *serve_early(const uintptr_t *arguments, zp_allocator_shape shape, const void *caller) {
    void *old = zp_shape_takes_block(shape) ? (void *)arguments[0] : NULL, *block = NULL;
    size_t size_bytes = zp_size_asked(shape, arguments);
    size_t alignment = shape == ZP_SHAPE_ALIGN_SIZE       ? arguments[0]
                       : shape == ZP_SHAPE_OUT_ALIGN_SIZE ? arguments[1]
                                                          : 0;
    if (shape != ZP_SHAPE_RELEASE) {
        block = is_started ? zp_hook_MALLOC(size_bytes, 0, 0, 0)
                           : zp_early_allocate(size_bytes, alignment, caller);
        if (!block) return shape == ZP_SHAPE_OUT_ALIGN_SIZE ? (void *)ENOMEM : NULL;
    }
    if (zp_is_early_block(old)) {
        zp_early_move(old, block, block ? size_bytes : 0);
        if (is_started) zp_heap_releasing(old);
    }
    if (shape != ZP_SHAPE_OUT_ALIGN_SIZE) return block;
    *(void **)arguments[0] = block;
    return NULL;
}

/* A program may test for an entry point, find the hook, and call it with no library behind. */
static void *stand_in(uintptr_t first, uintptr_t second, zp_allocator id,
                      zp_allocator_shape shape) {
    if (shape == ZP_SHAPE_RELEASE) return zp_hook_FREE(first, 0, 0, 0);
    if (shape == ZP_SHAPE_RESIZE) return zp_hook_REALLOC(first, second, 0, 0);
    if (id != ZP_ALLOCATOR_MALLOCX) return zp_hook_MALLOC(first, 0, 0, 0);
    void *block = zp_hook_MEMALIGN((size_t)1 << (second & MALLOCX_ALIGNMENT_MASK), first, 0, 0);
    return block && second & MALLOCX_ZERO ? memset(block, 0, first) : block;
}

static void *forward(PARAMETERS, zp_allocator id, zp_allocator_shape shape) {
    zp_entry_point *function = next[id];
    if (!function && is_operator(id))
        next[id] = function = (zp_entry_point *)zp_symbol_find(symbols[id], ZP_AFTER_AGENT).address;
    if (!function) return stand_in(first, second, id, shape);
    /* The library's operators lead to the executable's, and here only half of each pair passes. */
    if (is_hidden && is_operator(id)) return function(first, second, third, fourth);
    return zp_heap_call(first, second, third, fourth, (void *)function, id);
}

__attribute__((noinline)) static void *enter_slowly(PARAMETERS, zp_allocator id,
                                                    zp_allocator_shape shape) {
    if (has_started() && !(zp_shape_takes_block(shape) && zp_is_early_block((void *)first)))
        return forward(first, second, third, fourth, id, shape);
    const uintptr_t arguments[] = {first, second, third};
    return serve_early(arguments, shape, __builtin_return_address(0));
}

#define CALL_NEXT(id, type, ...) ((type)(void *)next[ZP_ALLOCATOR_##id])(__VA_ARGS__)

/* While dormant, the commonest hooks are a few tests and a jump. Returns NULL for the others. */
ZP_INLINE zp_entry_point *way_past(uintptr_t first, zp_allocator id, zp_allocator_shape shape) {
    if (zp_shape_takes_block(shape) && zp_is_early_block((void *)first)) return NULL;
    if (!is_operator(id)) return next[id];
    return are_operators_direct && shape == ZP_SHAPE_RELEASE ? next[ZP_ALLOCATOR_FREE] : NULL;
}

__attribute__((noinline)) static void *free_slowly(void *block) {
    if (!block) return NULL;
    zp_heap_releasing(block);
    return CALL_NEXT(FREE, void *(*)(void *), block);
}

ZP_INLINE void *count_block(void *block, size_t size_bytes, zp_allocator id) {
    if (zp_is_paused() || likely(zp_quickly_allocated(block, size_bytes, id))) return block;
    return zp_heap_allocated(block, size_bytes, id);
}

/* `id` and `shape` are constants, so each hook keeps one branch of this. */
ZP_INLINE void *enter(PARAMETERS, zp_allocator id, zp_allocator_shape shape) {
    if (unlikely(!(is_operator(id) ? are_operators_direct : is_direct)))
        return enter_slowly(first, second, third, fourth, id, shape);
    if (id == ZP_ALLOCATOR_MALLOC)
        return count_block(CALL_NEXT(MALLOC, void *(*)(size_t), first), first, id);
    if (id == ZP_ALLOCATOR_CALLOC)
        return count_block(CALL_NEXT(CALLOC, void *(*)(size_t, size_t), first, second),
                           first * second, id);
    if (id == ZP_ALLOCATOR_NEW || id == ZP_ALLOCATOR_NEW_ARRAY) {
        void *block = CALL_NEXT(MALLOC, void *(*)(size_t), first);
        /* The library's own operator knows about the new-handler and bad_alloc. */
        return likely(block) ? count_block(block, first, id)
                             : enter_slowly(first, 0, 0, 0, id, shape);
    }
    if (id == ZP_ALLOCATOR_FREE || (is_operator(id) && shape == ZP_SHAPE_RELEASE)) {
        void *block = (void *)first;
        if (unlikely(zp_is_early_block(block))) return enter_slowly(first, 0, 0, 0, id, shape);
        if (unlikely(!zp_quickly_releasing(block))) return free_slowly(block);
        return CALL_NEXT(FREE, void *(*)(void *), block);
    }
    /* glibc's would come back through the hook on realloc, as a new block. */
    if (id == ZP_ALLOCATOR_REALLOCARRAY)
        return zp_hook_REALLOC(first, zp_saturating_product(second, third), 0, 0);
    return enter_slowly(first, second, third, fourth, id, shape);
}

/* The hook itself has no frame, so that a dormant program does not pay for one. */
#define DEFINE_HOOK(id, symbol, shape, name)                                                       \
    __attribute__((noinline)) static void *watch_##id(PARAMETERS) {                                \
        return enter(first, second, third, fourth, ZP_ALLOCATOR_##id, ZP_SHAPE_##shape);           \
    }                                                                                              \
    void *zp_hook_##id(PARAMETERS) {                                                               \
        zp_entry_point *next_in_line =                                                             \
            zp_is_dormant() ? way_past(first, ZP_ALLOCATOR_##id, ZP_SHAPE_##shape) : NULL;         \
        if (next_in_line) return next_in_line(first, second, third, fourth);                       \
        return watch_##id(first, second, third, fourth);                                           \
    }
ZP_ALLOCATORS(DEFINE_HOOK)

/* A relay stands in a library's GOT for a function of the executable's own allocator. */
static void *hidden[ZP_ALLOCATOR_COUNT];

#define DEFINE_RELAY(id, symbol, shape, name)                                                      \
    static void *relay_##id(PARAMETERS) {                                                          \
        return zp_heap_call(first, second, third, fourth, hidden[ZP_ALLOCATOR_##id],               \
                            ZP_ALLOCATOR_##id);                                                    \
    }
ZP_ALLOCATORS(DEFINE_RELAY)

void zp_linkage_cover_hidden_allocator(void) {
#define RELAY_OF(id, symbol, shape, name) relay_##id,
    static zp_entry_point *const relays[ZP_ALLOCATOR_COUNT] = {ZP_ALLOCATORS(RELAY_OF)};
    for (zp_allocator id = 0; id < ZP_ALLOCATOR_COUNT; id++) {
        hidden[id] = zp_symbol_find(symbols[id], ZP_BEFORE_AGENT).address;
        if (hidden[id]) zp_symbol_redirect(symbols[id], ZP_AFTER_AGENT, (void *)relays[id]);
    }
}
