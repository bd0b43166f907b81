#include "libc/arenas.h"

/* A heap starts with its arena's address, the heap before, its size and the accessible size. */
size_t zp_glibc_heap_bytes_at(uintptr_t address) {
    uintptr_t arena = zp_word_at(address), size_bytes = zp_word_at(address + 2 * sizeof address);
    uintptr_t open_bytes = zp_word_at(address + 3 * sizeof address);
    bool is_heap = arena && arena % ZP_GLIBC_HEAP_BYTES < ZP_PAGE_BYTES && size_bytes &&
                   size_bytes % ZP_PAGE_BYTES == 0 && size_bytes <= open_bytes &&
                   open_bytes <= ZP_GLIBC_HEAP_BYTES;
    return is_heap ? open_bytes : 0;
}
