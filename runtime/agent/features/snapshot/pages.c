#include "features/snapshot/pages.h"

#include "base/maps.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/record/recording.h"
#include "libc/private.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#define REGION_LIMIT ((size_t)1 << 20)
/* Below this, reading zeros costs less than asking the kernel. */
#define SPARSE_BYTES (16 * ZP_PAGE_BYTES)
#define PAGEMAP_IN_USE (UINT64_C(3) << 62) /* present or swapped */

static zp_scan_region *regions;
static size_t region_count;
static long pagemap_fd;
static volatile zp_range being_read;

/* An allocator may keep its blocks in a file that has no name, such as a memfd. */
static bool is_needless_file(const zp_region *region) {
    struct dl_find_object object;
    return region->path[0] && region->path[0] != '[' && strcmp(region->path, "/dev/zero") != 0 &&
           !(region->writable && strstr(region->path, " (deleted)")) &&
           _dl_find_object((void *)region->start, &object) != 0 &&
           _dl_find_object((void *)(region->end - 1), &object) != 0;
}

static bool add_region(const zp_region *from, void *unused) {
    (void)unused;
    if (from->start - (uintptr_t)zp_recording.header < zp_recording.size_bytes) return true;
    if (is_needless_file(from)) {
        zp_syscall(SYS_munmap, from->start, from->end - from->start);
        return true;
    }
    if (region_count == REGION_LIMIT) zp_scan_fail(ZP_SNAPSHOT_FAULT_TOO_LARGE, 0);
    zp_scan_region region = {.range = {from->start, from->end},
                             .is_readable = from->readable,
                             .is_data = from->readable && from->writable && !from->shared,
                             .is_first_stack = strcmp(from->path, "[stack]") == 0,
                             .is_break = strcmp(from->path, "[heap]") == 0};
    region.is_anonymous =
        !from->shared &&
        (!from->path[0] || region.is_first_stack || region.is_break ||
         zp_after_prefix(from->path, "[anon:") || zp_after_prefix(from->path, "/dev/zero") ||
         zp_after_prefix(from->path, "/anon_hugepage"));
    region.is_shared_memory =
        from->shared && from->writable &&
        (zp_after_prefix(from->path, "/dev/zero") || zp_after_prefix(from->path, "[anon_shmem:"));
    if (from->start != (uintptr_t)regions) regions[region_count++] = region;
    return true;
}

/* A file was cut, or a guard or a protection key covers the page. */
static void on_fault(int number, siginfo_t *info, void *context) {
    (void)number, (void)context;
    uintptr_t address = (uintptr_t)info->si_addr;
    if (address < being_read.start || address >= being_read.end ||
        !zp_mmap((void *)(address & -ZP_PAGE_BYTES), ZP_PAGE_BYTES, PROT_READ,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1))
        zp_scan_fail(ZP_SNAPSHOT_FAULT_MEMORY, -EFAULT);
}

void zp_pages_start(void) {
    const stack_t no_stack = {.ss_flags = SS_DISABLE};
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    zp_syscall(SYS_sigaltstack, &no_stack, NULL);
    __sigaction(SIGSEGV, &action, NULL);
    __sigaction(SIGBUS, &action, NULL);
    zp_change_signal_mask(SIG_UNBLOCK, ZP_SIGNAL_BIT(SIGSEGV) | ZP_SIGNAL_BIT(SIGBUS));

    regions = zp_scan_map(REGION_LIMIT * sizeof *regions);
    /* The flag keeps the kernel from merging it with a mapping of the program's. */
    zp_syscall(SYS_madvise, regions, REGION_LIMIT * sizeof *regions, MADV_DONTFORK);
    char buffer[ZP_MAPS_BUFFER_BYTES];
    if (!zp_maps_visit_using(buffer, add_region, NULL)) zp_scan_fail(ZP_SNAPSHOT_FAULT_PROC, 0);
    pagemap_fd = zp_open("/proc/self/pagemap", O_RDONLY, 0);
}

const zp_scan_region *zp_scan_regions(size_t *count) {
    *count = region_count;
    return regions;
}

/* The first region that ends after `address`, or the end of the list. */
static const zp_scan_region *region_from(uintptr_t address) {
    static const zp_scan_region *latest;
    if (latest && address >= latest->range.start && address < latest->range.end) return latest;
    size_t low = 0, high = region_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (regions[middle].range.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return latest = &regions[low];
}

const zp_scan_region *zp_region_at(uintptr_t address) {
    const zp_scan_region *region = region_from(address);
    return region < regions + region_count && region->range.start <= address ? region : NULL;
}

static bool was_touched(uintptr_t address) {
    static uint64_t entries[4096];
    static size_t first, count;
    size_t page = address / ZP_PAGE_BYTES;
    if (page - first >= count) {
        long got = zp_syscall(SYS_pread64, pagemap_fd, entries, sizeof entries,
                              (first = page) * sizeof *entries);
        count = got > 0 ? (size_t)got / sizeof *entries : 0;
    }
    return !count || entries[page - first] & PAGEMAP_IN_USE;
}

/* The copy has no page tables for shared memory, and reading a hole in that would fill it. */
static bool is_resident(uintptr_t address) {
    static unsigned char pages[512];
    static size_t first, count;
    size_t page = address / ZP_PAGE_BYTES;
    if (page - first >= count) {
        first = page;
        count = zp_smaller(sizeof pages, region_from(address)->range.end / ZP_PAGE_BYTES - page);
        if (zp_syscall(SYS_mincore, page * ZP_PAGE_BYTES, count * ZP_PAGE_BYTES, pages) < 0)
            count = 0;
    }
    return !count || pages[page - first] & 1;
}

static void visit_touched(zp_range range, bool (*has_data)(uintptr_t), zp_range_visitor *visit,
                          void *context) {
    for (uintptr_t start = range.start, end; start < range.end; start = end) {
        bool is_touched = has_data(start);
        end = (start & -ZP_PAGE_BYTES) + ZP_PAGE_BYTES;
        while (end < range.end && has_data(end) == is_touched) end += ZP_PAGE_BYTES;
        if (is_touched) visit((zp_range){start, end < range.end ? end : range.end}, context);
    }
}

size_t zp_pages_visit(zp_range range, zp_range_visitor *visit, void *context) {
    size_t unread_bytes = range.end - range.start;
    being_read = range;
    for (const zp_scan_region *region = region_from(range.start);
         region < regions + region_count && region->range.start < range.end; region++) {
        if (!region->is_readable) continue;
        zp_range part = {range.start > region->range.start ? range.start : region->range.start,
                         range.end < region->range.end ? range.end : region->range.end};
        unread_bytes -= part.end - part.start;
        if (region->is_shared_memory)
            visit_touched(part, is_resident, visit, context);
        else if (region->is_anonymous && pagemap_fd >= 0 && part.end - part.start >= SPARSE_BYTES)
            visit_touched(part, was_touched, visit, context);
        else
            visit(part, context);
    }
    being_read = (zp_range){0};
    return unread_bytes;
}
