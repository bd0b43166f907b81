#include "base/memory.h"

#include <stdatomic.h>
#include <sys/mman.h>

/* As many as the kernel allows a process by default. */
#define MAPPING_LIMIT 65536

static zp_mapping mappings[MAPPING_LIMIT];
static _Atomic size_t mapping_count;
bool zp_memory_needs_wiping;
static bool is_starting;

void *zp_mmap(void *address, size_t size_bytes, int protection, int flags, long fd) {
    long start = zp_syscall(SYS_mmap, address, size_bytes, protection, flags, fd, 0);
    return start < 0 ? NULL : (void *)start;
}

void *zp_scratch_take(size_t size_bytes) {
    return zp_mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

void zp_scratch_return(void *scratch, size_t size_bytes) {
    zp_syscall(SYS_munmap, scratch, size_bytes);
}

void zp_memory_begin_start(void) {
    is_starting = true;
    for (size_t i = 0; i < zp_smaller(mapping_count, MAPPING_LIMIT); i++)
        mappings[i].is_spare = mappings[i].starter != NULL;
}

void zp_memory_end_start(void) {
    is_starting = false;
}

static void *take_spare(const void *starter, size_t size_bytes) {
    for (zp_mapping *old = mappings; old < mappings + zp_smaller(mapping_count, MAPPING_LIMIT);
         old++) {
        if (!old->is_spare || old->starter != starter || old->size_bytes != size_bytes) continue;
        old->is_spare = false;
        return old->start;
    }
    return NULL;
}

/* qemu-user reports success for any advice, even one that does not exist, and follows few. */
static bool ignores_advice(void *start, size_t size_bytes) {
    enum { NO_SUCH_ADVICE = 9999 };
    return zp_syscall(SYS_madvise, start, size_bytes, NO_SUCH_ADVICE) == 0;
}

__attribute__((noinline)) void *zp_memory_map(size_t size_bytes, zp_inheritance inheritance) {
    size_bytes = zp_round_up(size_bytes, ZP_PAGE_BYTES);
    const void *starter = is_starting ? __builtin_return_address(0) : NULL;
    void *spare = starter ? take_spare(starter, size_bytes) : NULL;
    if (spare) return spare;
    /* Inaccessible at first: after mlockall(MCL_FUTURE) it would otherwise be filled at once. */
    char *start =
        zp_mmap(NULL, size_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (!start) return NULL;
    zp_syscall(SYS_munlock, start, size_bytes);
    size_t index = atomic_fetch_add(&mapping_count, 1);
    if (index >= MAPPING_LIMIT ||
        zp_syscall(SYS_mprotect, start, size_bytes, PROT_READ | PROT_WRITE) < 0) {
        zp_syscall(SYS_munmap, start, size_bytes);
        return NULL;
    }
    if ((inheritance == ZP_WIPED_ON_FORK &&
         zp_syscall(SYS_madvise, start, size_bytes, MADV_WIPEONFORK) < 0) ||
        (index == 0 && ignores_advice(start, size_bytes)))
        zp_memory_needs_wiping = true;
    zp_syscall(SYS_madvise, start, size_bytes, MADV_DONTDUMP);
    /* The tables are sparse, and a huge page would make each touch cost 2 MB. */
    if (size_bytes >= (size_t)2 << 20) zp_syscall(SYS_madvise, start, size_bytes, MADV_NOHUGEPAGE);
    mappings[index] = (zp_mapping){start, size_bytes, inheritance, starter, false};
    return start;
}

const zp_mapping *zp_memory_mappings(size_t *count) {
    *count = mapping_count < MAPPING_LIMIT ? mapping_count : MAPPING_LIMIT;
    return mappings;
}

bool zp_memory_holds(uintptr_t address) {
    size_t count;
    const zp_mapping *all = zp_memory_mappings(&count);
    for (size_t i = 0; i < count; i++)
        if (address - (uintptr_t)all[i].start < all[i].size_bytes) return true;
    return false;
}

void zp_memory_advise_wiped(int advice) {
    size_t count;
    const zp_mapping *all = zp_memory_mappings(&count);
    for (size_t i = 0; i < count; i++)
        if (all[i].inheritance == ZP_WIPED_ON_FORK)
            zp_syscall(SYS_madvise, all[i].start, all[i].size_bytes, advice);
}

void zp_memory_wipe_in_child(void) {
    if (zp_memory_needs_wiping) zp_memory_advise_wiped(MADV_DONTNEED);
}
