/* The scanner's memory and sorting. libc's would take locks that a stopped thread may hold. */
#include "features/snapshot/scanner.h"

#include "base/memory.h"

#include <errno.h>
#include <sys/mman.h>

#define FIRST_LIST_BYTES (16 * ZP_PAGE_BYTES)

typedef struct __attribute__((may_alias)) {
    uint64_t address, rest;
} keyed;

void *zp_scan_map(size_t size_bytes) {
    void *start = zp_mmap(NULL, size_bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (!start) zp_scan_fail(ZP_SNAPSHOT_FAULT_MEMORY, -ENOMEM);
    return start;
}

void *zp_scan_list_add(zp_scan_list *list, size_t item_bytes) {
    if (!list->items) {
        list->items = zp_scan_map(list->capacity_bytes = FIRST_LIST_BYTES);
        zp_syscall(SYS_madvise, list->items, list->capacity_bytes, MADV_HUGEPAGE);
    } else if ((list->count + 1) * item_bytes > list->capacity_bytes) {
        long moved = zp_syscall(SYS_mremap, list->items, list->capacity_bytes,
                                2 * list->capacity_bytes, MREMAP_MAYMOVE);
        if (moved < 0) zp_scan_fail(ZP_SNAPSHOT_FAULT_MEMORY, moved);
        list->items = (void *)moved;
        list->capacity_bytes *= 2;
    }
    return (char *)list->items + list->count++ * item_bytes;
}

static void sift_down(keyed *items, size_t count, size_t at, keyed item) {
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && items[child + 1].address > items[child].address) child++;
        if (items[child].address <= item.address) break;
        items[at] = items[child];
    }
    items[at] = item;
}

void zp_sort_by_address(void *items, size_t count) {
    keyed *heap = items;
    for (size_t at = count / 2; at-- > 0;) sift_down(heap, count, at, heap[at]);
    while (count-- > 1) {
        keyed last = heap[count];
        heap[count] = heap[0];
        sift_down(heap, count, 0, last);
    }
}
