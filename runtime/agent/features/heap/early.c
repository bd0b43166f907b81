#include "features/heap/early.h"

#include "core/process/pause.h"
#include "core/unwind/stack.h"
#include "features/heap/heap.h"
#include "features/heap/shadow.h"

/* It lies just before its block. */
typedef struct early_header {
    struct early_header *previous;
    const void *caller;
    size_t size_bytes;
    bool is_freed;
} early_header;

_Alignas(64) char zp_early_arena[ZP_EARLY_ARENA_BYTES];
static size_t used_bytes;
static early_header *latest;

static early_header *header_of(void *block) {
    return (early_header *)block - 1;
}

bool zp_has_early_blocks(void) {
    return latest != NULL;
}

void *zp_early_allocate(size_t size_bytes, size_t alignment, const void *caller) {
    uintptr_t arena = (uintptr_t)zp_early_arena;
    size_t start =
        zp_round_up(arena + used_bytes + sizeof(early_header), alignment > 16 ? alignment : 16) -
        arena;
    if (start >= ZP_EARLY_ARENA_BYTES || size_bytes > ZP_EARLY_ARENA_BYTES - start) return NULL;
    used_bytes = start + size_bytes;
    early_header *header = header_of(zp_early_arena + start);
    *header = (early_header){latest, caller, size_bytes, false};
    latest = header;
    return zp_early_arena + start;
}

void zp_early_move(void *block, void *destination, size_t size_bytes) {
    /* Volatile, or the compiler would call memcpy. */
    volatile char *to = destination;
    for (size_t i = 0; i < size_bytes && i < header_of(block)->size_bytes; i++)
        to[i] = ((const char *)block)[i];
    header_of(block)->is_freed = true;
}

/* They go under [program] and their direct caller. */
void zp_heap_count_early_blocks(void) {
    zp_thread *thread = zp_self;
    if (!thread || zp_is_paused()) return;
    for (early_header *header = latest; header; header = header->previous) {
        zp_path_id path = zp_path_of_address(ZP_PATH_PROGRAM, (uintptr_t)header->caller - 1);
        uint32_t cell =
            zp_cell_on_path(thread, path, ZP_CELL_HEAP,
                            zp_detail_with_size(ZP_ALLOCATOR_MALLOC, header->size_bytes));
        zp_block block = {cell, header->size_bytes};
        /* The quick free must not find it, and hand it to the allocator. */
        if (zp_shadow_put_aside(thread, (uintptr_t)(header + 1), block))
            zp_heap_count_allocation(thread, block);
        if (header->is_freed) zp_heap_releasing(header + 1);
    }
}
