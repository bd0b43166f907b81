/* A hook for every standard entry point of abi/allocators.h. The program keeps its own allocator.
 *
 * Most calls go through zp_heap_call. The commonest have quick ways (features/heap/quick.h), and so
 * do the C++ library's operators, which would only call malloc and free. */
#include "hooks/shared/allocators.h"

#include "base/text.h"
#include "core/process/pause.h"
#include "core/process/process.h"
#include "features/heap/early.h"
#include "features/heap/heap.h"
#include "features/heap/light.h"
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
ZP_STANDARD_ALLOCATORS(DECLARE_HOOK)

#define SYMBOL_OF(id, symbol, shape, name) #symbol,
static const char *const symbols[ZP_ALLOCATOR_COUNT] = {ZP_ALLOCATORS(SYMBOL_OF)};

static zp_entry_point *next[ZP_STANDARD_ALLOCATOR_COUNT];
static bool is_started, is_direct, are_operators_direct, is_hidden;

ZP_INLINE bool is_operator(zp_allocator id) {
    return id >= ZP_ALLOCATOR_NEW;
}

static bool is_cxx_library(const char *binary) {
    return zp_after_prefix(binary, "libstdc++.") || zp_after_prefix(binary, "libc++");
}

zp_allocator_facts zp_allocator_hooks_start(void) {
    bool is_glibc = true, has_library_operators = true;
    for (zp_allocator id = 0; id < ZP_STANDARD_ALLOCATOR_COUNT; id++) {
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
    return (zp_allocator_facts){is_glibc, is_hidden, is_sanitizer, has_library_operators};
}

void zp_allocator_hooks_forget(void) {
    for (zp_allocator id = ZP_ALLOCATOR_NEW; id < ZP_STANDARD_ALLOCATOR_COUNT; id++)
        next[id] = NULL;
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

/* These have frames, which the hooks themselves do not. */

__attribute__((noinline)) static void *malloc_exactly(size_t size_bytes) {
    return zp_quickly_allocated(CALL_NEXT(MALLOC, void *(*)(size_t), size_bytes), size_bytes,
                                ZP_ALLOCATOR_MALLOC);
}

__attribute__((noinline)) static void *calloc_exactly(size_t count, size_t size_bytes) {
    return zp_quickly_allocated(CALL_NEXT(CALLOC, void *(*)(size_t, size_t), count, size_bytes),
                                count * size_bytes, ZP_ALLOCATOR_CALLOC);
}

/* Lua and others make every block with realloc. */
__attribute__((noinline)) static void *realloc_null_exactly(size_t size_bytes) {
    return zp_quickly_allocated(CALL_NEXT(REALLOC, void *(*)(void *, size_t), NULL, size_bytes),
                                size_bytes, ZP_ALLOCATOR_REALLOC);
}

ZP_INLINE void *operator_exactly(size_t size_bytes, zp_allocator id) {
    void *block = CALL_NEXT(MALLOC, void *(*)(size_t), size_bytes);
    /* The library's own operator knows about the new-handler and bad_alloc. */
    if (unlikely(!block)) return enter_slowly(size_bytes, 0, 0, 0, id, ZP_SHAPE_SIZE);
    return zp_quickly_allocated(block, size_bytes, id);
}

__attribute__((noinline)) static void *new_exactly(size_t size_bytes) {
    return operator_exactly(size_bytes, ZP_ALLOCATOR_NEW);
}

__attribute__((noinline)) static void *new_array_exactly(size_t size_bytes) {
    return operator_exactly(size_bytes, ZP_ALLOCATOR_NEW_ARRAY);
}

/* For malloc, and for an operator that would only call it. */
__attribute__((noinline)) static void *allocate_slowly(size_t size_bytes, zp_allocator id) {
    void *block = CALL_NEXT(MALLOC, void *(*)(size_t), size_bytes);
    if (!block && is_operator(id)) return enter_slowly(size_bytes, 0, 0, 0, id, ZP_SHAPE_SIZE);
    return zp_heap_allocated(block, size_bytes, id);
}

__attribute__((noinline)) static void *new_lightly(size_t size_bytes, zp_allocator id) {
    void *block = CALL_NEXT(MALLOC, void *(*)(size_t), size_bytes);
    if (unlikely(!block)) return enter_slowly(size_bytes, 0, 0, 0, id, ZP_SHAPE_SIZE);
    const zp_thread *thread = zp_self;
    bool is_counted = zp_may_be_quick(thread, ZP_QUICK_LIGHT_ALLOCATION, false) &&
                      zp_lightly_allocating(thread, size_bytes);
    return likely(is_counted) ? block : zp_heap_allocated(block, size_bytes, id);
}

__attribute__((noinline)) static void *free_slowly(void *block) {
    if (!block) return NULL;
    if (zp_is_early_block(block))
        return enter_slowly((uintptr_t)block, 0, 0, 0, ZP_ALLOCATOR_FREE, ZP_SHAPE_RELEASE);
    zp_heap_releasing(block);
    return CALL_NEXT(FREE, void *(*)(void *), block);
}

ZP_INLINE bool frees_plainly(zp_allocator id, zp_allocator_shape shape) {
    return id == ZP_ALLOCATOR_FREE || (is_operator(id) && shape == ZP_SHAPE_RELEASE);
}

/* Any call that has no quick way. While dormant, the commonest are a few tests and a jump. */
ZP_INLINE void *enter_generally(PARAMETERS, zp_allocator id, zp_allocator_shape shape) {
    zp_entry_point *next_in_line = zp_is_dormant() ? way_past(first, id, shape) : NULL;
    if (next_in_line) return next_in_line(first, second, third, fourth);
    bool is_plain = is_operator(id) ? are_operators_direct : is_direct;
    if (is_plain &&
        (id == ZP_ALLOCATOR_MALLOC || id == ZP_ALLOCATOR_NEW || id == ZP_ALLOCATOR_NEW_ARRAY))
        return allocate_slowly(first, id);
    if (is_plain && frees_plainly(id, shape)) return free_slowly((void *)first);
    /* glibc's would come back through the hook on realloc, as a new block. */
    if (id == ZP_ALLOCATOR_REALLOCARRAY && is_direct)
        return zp_hook_REALLOC(first, zp_saturating_product(second, third), 0, 0);
    return enter_slowly(first, second, third, fourth, id, shape);
}

ZP_INLINE void *enter_release(zp_thread *thread, PARAMETERS, zp_allocator id) {
    void *block = (void *)first;
    bool is_counted;
    if (zp_may_be_quick(thread, ZP_QUICK_LIGHT_FREE, is_operator(id)))
        is_counted = zp_lightly_releasing(thread, block);
    else if (likely(zp_may_be_quick(thread, ZP_QUICK_EXACT, is_operator(id))))
        is_counted = zp_quickly_releasing(thread, block);
    else if (zp_may_be_quick(thread, ZP_QUICK_LIGHT_ALLOCATION, is_operator(id)))
        is_counted = false;
    else
        return enter_generally(first, second, third, fourth, id, ZP_SHAPE_RELEASE);
    return likely(is_counted) ? CALL_NEXT(FREE, void *(*)(void *), block) : free_slowly(block);
}

/* `id` and `shape` are constants, so each hook keeps only its own branches of this. Until the agent
 * has started, the loader may not even have set its thread-locals up. */
ZP_INLINE void *enter(PARAMETERS, zp_allocator id, zp_allocator_shape shape) {
    /* These two have one parameter, so the quick ways need not keep the others' registers. */
    if (id == ZP_ALLOCATOR_MALLOC || id == ZP_ALLOCATOR_FREE) second = third = fourth = 0;
    zp_thread *thread = likely(is_started) ? zp_self : NULL;
    if (unlikely(!thread)) return enter_generally(first, second, third, fourth, id, shape);
    if (frees_plainly(id, shape)) return enter_release(thread, first, second, third, fourth, id);
    if (zp_may_be_quick(thread, ZP_QUICK_LIGHT_ALLOCATION, is_operator(id))) {
        if (id == ZP_ALLOCATOR_MALLOC)
            return likely(zp_lightly_allocating(thread, first))
                       ? CALL_NEXT(MALLOC, void *(*)(size_t), first)
                       : allocate_slowly(first, id);
        if (id == ZP_ALLOCATOR_NEW || id == ZP_ALLOCATOR_NEW_ARRAY) return new_lightly(first, id);
        /* Another allocator's might come back through the hook on malloc. */
        if (id == ZP_ALLOCATOR_CALLOC && is_direct &&
            zp_lightly_allocating(thread, zp_saturating_product(first, second)))
            return next[id](first, second, third, fourth);
        if (id == ZP_ALLOCATOR_REALLOC && is_direct &&
            zp_may_be_quick(thread, ZP_QUICK_LIGHT_FREE, false) &&
            zp_lightly_resizing(thread, (void *)first, second))
            return next[id](first, second, third, fourth);
    } else if (likely(zp_may_be_quick(thread, ZP_QUICK_EXACT, is_operator(id)))) {
        if (id == ZP_ALLOCATOR_MALLOC) return malloc_exactly(first);
        if (id == ZP_ALLOCATOR_CALLOC) return calloc_exactly(first, second);
        if (id == ZP_ALLOCATOR_REALLOC && !first) return realloc_null_exactly(second);
        if (id == ZP_ALLOCATOR_NEW) return new_exactly(first);
        if (id == ZP_ALLOCATOR_NEW_ARRAY) return new_array_exactly(first);
    }
    return enter_generally(first, second, third, fourth, id, shape);
}

#define DEFINE_HOOK(id, symbol, shape, name)                                                       \
    void *zp_hook_##id(PARAMETERS) {                                                               \
        return enter(first, second, third, fourth, ZP_ALLOCATOR_##id, ZP_SHAPE_##shape);           \
    }
ZP_STANDARD_ALLOCATORS(DEFINE_HOOK)
