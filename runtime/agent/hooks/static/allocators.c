/* The wrapped allocator of a static program. The C++ library's operators end up here too. */
#include "features/heap/heap.h"
#include "hooks/hook.h"

#define WRAP(id, symbol)                                                                           \
    ZP_HOOK(void *, symbol, (uintptr_t first, uintptr_t second, uintptr_t third)) {                \
        return zp_heap_call(first, second, third, 0, (void *)ZP_NEXT(symbol), ZP_ALLOCATOR_##id);  \
    }

WRAP(MALLOC, malloc)
WRAP(CALLOC, calloc)
WRAP(REALLOC, realloc)
WRAP(ALIGNED_ALLOC, aligned_alloc)
WRAP(MEMALIGN, memalign)
WRAP(POSIX_MEMALIGN, posix_memalign)
WRAP(VALLOC, valloc)
WRAP(PVALLOC, pvalloc)
WRAP(FREE, free)

/* jemalloc has none, and a strong reference would pull in glibc's allocator beside it. */
#pragma weak __real_pvalloc
