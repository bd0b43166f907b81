/* The general way through an allocator's entry point, by its shape. Only the commonest entry points
 * of glibc have a faster one. */
#include "features/heap/heap.h"

#include "core/process/pause.h"
#include "features/heap/light.h"
#include "features/heap/peak.h"
#include "features/heap/resize.h"
#include "features/heap/tidy.h"

#define SHAPE_OF(id, symbol, shape, name) ZP_SHAPE_##shape,
static const uint8_t shapes[ZP_ALLOCATOR_COUNT] = {ZP_ALLOCATORS(SHAPE_OF)};

static void restore(zp_thread *thread, uintptr_t address, zp_block block) {
    zp_block none;
    zp_shadow_put(thread, address, block, &none);
}

/* Decides about the block that a hook counted during the call. Returns true if that stands for
 * `block`; otherwise, if it was a pool's chunk or rounded up, its count is taken back. */
static bool keep_inner_block(zp_thread *thread, uintptr_t block, size_t size_bytes) {
    uintptr_t address = (uintptr_t)thread->last_block;
    zp_block inner = address ? zp_shadow_take(thread, address) : (zp_block){0};
    if (!inner.cell) return false;
    bool is_inside = block - address <= inner.size_bytes;
    uint64_t extra_bytes = inner.size_bytes - size_bytes;
    if (!is_inside || extra_bytes <= (block == address ? 0 : ZP_HEADER_ALLOWANCE_BYTES)) {
        restore(thread, address, inner);
        return is_inside;
    }
    zp_cell *cell = &zp_recording.cells[inner.cell];
    cell->heap.allocated.count--;
    cell->heap.allocated.bytes -= inner.size_bytes;
    zp_peak_add(thread, -(int64_t)inner.size_bytes);
    return false;
}

/* Returns the detail for the new block's cell. */
static uint32_t settle_old_block(zp_thread *thread, uintptr_t address, zp_block old,
                                 const void *block, size_t size_bytes) {
    if (!old.cell) return 0;
    if (!block && size_bytes) {
        restore(thread, address, old);
        return 0;
    }
    zp_heap_count_release(thread, old);
    return zp_detail_of_resize(zp_recording.cells[old.cell].detail, old.size_bytes, size_bytes);
}

static void *call_to_release(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                             zp_entry_point *function) {
    if (first) zp_heap_releasing((void *)first);
    zp_thread *thread = zp_self;
    if (likely(!zp_settings.is_light) || !zp_is_recording(thread))
        return function(first, second, third, fourth);
    /* A hook that the call reaches cannot tell that the block has been counted. */
    uint64_t frees = thread->light->frees;
    void *result = function(first, second, third, fourth);
    if (zp_is_recording(thread)) thread->light->frees = frees;
    return result;
}

void *zp_heap_call(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                   void *function, uint32_t allocator) {
    if (zp_is_dormant()) return ((zp_entry_point *)function)(first, second, third, fourth);
    zp_allocator_shape shape = shapes[allocator];
    if (shape == ZP_SHAPE_RELEASE) return call_to_release(first, second, third, fourth, function);
    zp_thread *thread = zp_thread_recording();
    if (!thread) return ((zp_entry_point *)function)(first, second, third, fourth);

    zp_peak_tell_watcher();
    bool resizes = zp_shape_takes_block(shape) && first;
    size_t size_bytes = zp_size_asked(shape, (uintptr_t[]){first, second, third});
    zp_block old = resizes ? zp_resize_begin(thread, first, size_bytes) : (zp_block){0};
    zp_light_call light;
    const bool is_light = unlikely(zp_settings.is_light);
    if (is_light) zp_light_begin_call(thread, &light, resizes && !old.cell ? first : 0);
    uint64_t count_before = thread->allocation_count;
    uintptr_t outer_frame = thread->allocator_frame;
    thread->allocator_frame = (uintptr_t)__builtin_frame_address(0);
    void *result = ((zp_entry_point *)function)(first, second, third, fourth);
    thread->allocator_frame = outer_frame;
    void *block = result;
    if (shape == ZP_SHAPE_OUT_ALIGN_SIZE) block = (int)(intptr_t)result ? NULL : *(void **)first;
    if (old.cell && block) zp_resize_arrive(thread, block);

    uint32_t detail = zp_detail_with_size(allocator, size_bytes) |
                      settle_old_block(thread, first, old, block, size_bytes);
    bool is_settled = is_light && zp_light_end_call(thread, &light, block, size_bytes, allocator);
    if (block && !is_settled && !zp_is_paused() &&
        !(thread->allocation_count != count_before &&
          keep_inner_block(thread, (uintptr_t)block, size_bytes))) {
        zp_block counted = {zp_cell_here(thread, ZP_CELL_HEAP, detail), size_bytes};
        zp_heap_add(thread, block, counted);
    }
    if (old.cell) zp_resize_end(thread);
    if (likely(!zp_heap_is_tidy)) return result;
    if (block && !resizes) zp_tidy_block(block, size_bytes);
    return zp_tidy_stack(result);
}

void *zp_heap_call_if_prefixed(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                               void *function, uint32_t allocator) {
    if (allocator < ZP_STANDARD_ALLOCATOR_COUNT)
        return ((zp_entry_point *)function)(first, second, third, fourth);
    return zp_heap_call(first, second, third, fourth, function, allocator);
}
