#include "features/heap/tidy.h"

/* Larger blocks mostly come straight from the kernel, and reading them would fault in pages. */
#define LARGEST_CLEARED_BYTES ((size_t)128 << 10)

bool zp_heap_is_tidy;

void zp_tidy_block(void *block, size_t size_bytes) {
    if (size_bytes > LARGEST_CLEARED_BYTES || (uintptr_t)block % sizeof(uintptr_t)) return;
    /* A page that is only read takes no memory. */
    volatile uintptr_t *words = block;
    for (size_t i = 0; i < size_bytes / sizeof *words; i++)
        if (words[i]) words[i] = 0;
}
