/* An allocator puts tags in the top bytes of its pointers.
 * routes: plugin
 * library: tagging
 * cflags: -L. -ltagging -Wl,-rpath,$ORIGIN
 * env: ZPROF_HEAP=1
 * expect: total("allocs", "churns") == total("frees", "churns") == 100
 * expect: total("live-bytes", "holds") == 10 * 48
 * expect: total("leaked-bytes") == total("leaked-bytes", "drops") == 1000
 */
#include "case.h"

#ifdef LIBRARY
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define GRANULE 16

void *malloc(size_t size_bytes) {
    static uintptr_t next, turn;
    if (!next) {
        if (prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE, 0, 0, 0) != 0) _exit(9);
        next = (uintptr_t)mmap(NULL, 1 << 24, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                               -1, 0);
    }
    *(size_t *)next = size_bytes;
    uintptr_t start = next + GRANULE, tag = turn++ % 255 + 1;
    next = start + (size_bytes + GRANULE - 1) / GRANULE * GRANULE;
    return (void *)(start | tag << 56);
}

void *calloc(size_t count, size_t size_bytes) {
    return malloc(count * size_bytes);
}

void *realloc(void *old, size_t size_bytes) {
    size_t old_bytes = old ? *(size_t *)((char *)old - GRANULE) : 0;
    return memcpy(malloc(size_bytes), old, old_bytes < size_bytes ? old_bytes : size_bytes);
}

void free(void *block) {}

#else
void **list;

FRAME void churns(void) {
    CHURN(100, 24);
}

FRAME void holds(void) {
    TIMES(10) {
        void **link = malloc(48);
        *link = list, list = link;
    }
}

FRAME void drops(void) {
    KEEP((char *)malloc(1000));
}

int main(void) {
    churns(), holds(), drops();
}
#endif
