/* The scan is conservative: any aligned word that leads into a block is a pointer. */
#include "features/snapshot/scanner.h"

#include "core/record/recording.h"
#include "features/snapshot/blocks.h"
#include "features/snapshot/pages.h"
#include "features/snapshot/resizes.h"
#include "features/snapshot/roots.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define BATCH 128
#define BUFFERED_POINTERS 32768

static long output_fd;
static zp_snapshot_header header;
static zp_live_blocks blocks;

/* Words that may be pointers, waiting to be looked up. As globals they would be roots. */
static struct {
    uintptr_t values[BATCH];
    uint32_t sources[BATCH], words[BATCH];
    size_t count;
} * candidates;

static struct {
    zp_snapshot_pointer *items;
    size_t count;
    uint32_t source; /* of the last one */
} pointers;

typedef struct {
    uint32_t index;
    uintptr_t start;
} pointer_source;

static _Noreturn void end_with(zp_snapshot_outcome outcome) {
    header.outcome = outcome;
    if (outcome.fault) zp_syscall(SYS_ftruncate, output_fd, sizeof header);
    zp_syscall(SYS_pwrite64, output_fd, &header, sizeof header, 0);
    /* A child that the program forked at the wrong moment shares the lock. */
    zp_syscall(SYS_flock, output_fd, LOCK_UN);
    for (;;) zp_syscall(SYS_exit_group, 0);
}

void zp_scan_fail(zp_snapshot_fault fault, long error) {
    end_with((zp_snapshot_outcome){fault, (uint32_t)-error});
}

static void write_all(const void *bytes, size_t size) {
    while (size > 0) {
        long written = zp_syscall(SYS_write, output_fd, bytes, size);
        if (written <= 0) zp_scan_fail(ZP_SNAPSHOT_FAULT_FILE, written ? written : -ENOSPC);
        bytes = (const char *)bytes + written;
        size -= (size_t)written;
    }
}

static void flush_pointers(void) {
    write_all(pointers.items, pointers.count * sizeof *pointers.items);
    header.pointer_count += pointers.count;
    pointers.count = 0;
    if (header.pointer_count > ZP_SNAPSHOT_COUNT_LIMIT)
        zp_scan_fail(ZP_SNAPSHOT_FAULT_TOO_LARGE, 0);
}

static uint32_t saturated(uintptr_t number) {
    return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

static void add_pointer(size_t candidate, uint32_t block) {
    uint32_t source = candidates->sources[candidate];
    if (block == ZP_NO_BLOCK || block == source) return;
    zp_snapshot_pointer *out = pointers.items + pointers.count;
    if (source != pointers.source) *out++ = (zp_snapshot_pointer){ZP_POINTER_SOURCE, source};
    pointers.source = source;
    uint32_t inside_bytes = saturated(candidates->values[candidate] - blocks.items[block].address);
    if (inside_bytes) *out++ = (zp_snapshot_pointer){ZP_POINTER_INSIDE, inside_bytes};
    *out++ = (zp_snapshot_pointer){block, candidates->words[candidate]};
    pointers.count = (size_t)(out - pointers.items);
}

static void resolve_candidates(void) {
    uint32_t found[BATCH];
    zp_blocks_find(candidates->values, found, candidates->count);
    for (size_t i = 0; i < candidates->count; i++) {
        if (blocks.has_empty_arrays) add_pointer(i, zp_empty_array_at(candidates->values[i]));
        add_pointer(i, found[i]);
    }
    candidates->count = 0;
    if (pointers.count + (size_t)6 * BATCH > BUFFERED_POINTERS) flush_pointers();
}

static void scan_part(zp_range part, void *context) {
    const pointer_source *source = context;
    const uintptr_t low = blocks.low, span_bytes = blocks.span_bytes;
    for (uintptr_t at = zp_round_up(part.start, sizeof at); at + sizeof at <= part.end;
         at += sizeof at) {
        uintptr_t value = zp_data_address(*(const uintptr_t *)at);
        if (value - low >= span_bytes) continue;
        candidates->values[candidates->count] = value;
        candidates->sources[candidates->count] = source->index;
        candidates->words[candidates->count] = saturated((at - source->start) / sizeof at);
        if (++candidates->count == BATCH) resolve_candidates();
    }
}

static void scan_blocks(void) {
    for (size_t i = 0; i < blocks.count; i++) {
        const zp_snapshot_block *block = &blocks.items[i];
        pointer_source source = {(uint32_t)i, block->address};
        zp_range range = {block->address, block->address + block->size_bytes};
        header.protected_bytes += zp_pages_visit(range, scan_part, &source);
        header.live_bytes += block->size_bytes;
    }
}

static void scan_root(const zp_snapshot_root *root, size_t index) {
    pointer_source source = {(uint32_t)(blocks.count + index), root->address};
    uintptr_t at = root->address, end = at + root->size_bytes;
    for (size_t i = zp_block_from(at); i < blocks.count && blocks.items[i].address < end; i++) {
        const zp_snapshot_block *block = &blocks.items[i];
        if (block->address > at) zp_pages_visit((zp_range){at, block->address}, scan_part, &source);
        if (block->address + block->size_bytes > at) at = block->address + block->size_bytes;
    }
    if (at < end) zp_pages_visit((zp_range){at, end}, scan_part, &source);
}

static void close_other_descriptors(void) {
    if ((output_fd == 0 || zp_syscall(SYS_close_range, 0, output_fd - 1, 0) == 0) &&
        zp_syscall(SYS_close_range, output_fd + 1, ~0u, 0) == 0)
        return;
    for (long fd = (long)zp_resource_limit(RLIMIT_NOFILE); fd-- > 0;)
        if (fd != output_fd) zp_syscall(SYS_close, fd);
}

static void leave_program(void) {
    close_other_descriptors();
    zp_syscall(SYS_prctl, PR_SET_NAME, "zprof-snapshot");
    zp_lift_resource_limit(RLIMIT_AS);
    zp_lift_resource_limit(RLIMIT_DATA);
    zp_lift_resource_limit(RLIMIT_FSIZE);
    /* If memory runs out, the kernel should end the scan and spare the program. */
    long fd = zp_open("/proc/self/oom_score_adj", O_WRONLY, 0);
    zp_syscall(SYS_write, fd, "1000", 4);
    zp_syscall(SYS_close, fd);
}

static void await_turn(const zp_scan_request *request) {
    const struct timespec moment = {.tv_nsec = 20 * ZP_NS_PER_MS};
    const uint64_t wanted = ZP_SIGNAL_BIT(ZP_SCAN_NOW);
    uint64_t end_ns = zp_clock_ns(CLOCK_MONOTONIC) + request->delay_ns;
    while (zp_clock_ns(CLOCK_MONOTONIC) < end_ns && zp_syscall(SYS_getppid) == request->pid)
        if (zp_syscall(SYS_rt_sigtimedwait, &wanted, NULL, &moment, sizeof wanted) > 0) return;
}

void zp_scan(const zp_scan_request *request) {
    output_fd = request->fd;
    header = request->header;
    leave_program();
    zp_ignore_memory_tags();
    zp_pages_start();
    *request->flags |= ZP_SNAPSHOT_DETACHED;
    zp_syscall(SYS_futex, request->flags, FUTEX_WAKE, 1);
    zp_blocks_note_array_cells();
    /* Else the process would seem to live for as long as the scan. */
    zp_syscall(SYS_munmap, zp_recording.header, zp_recording.size_bytes);
    await_turn(request);
    zp_blocks_collect();
    zp_scan_list resized = zp_resizes_collect(&request->world);
    blocks = zp_blocks_index();
    zp_scan_list roots = zp_roots_collect(request, resized);
    header.block_count = blocks.count;
    header.root_count = roots.count;
    write_all(blocks.items, blocks.count * sizeof *blocks.items);

    pointers.items = zp_scan_map(BUFFERED_POINTERS * sizeof *pointers.items);
    candidates = zp_scan_map(sizeof *candidates);
    pointers.source = ZP_POINTER_SOURCE;
    scan_blocks();
    for (size_t i = 0; i < roots.count; i++) scan_root((zp_snapshot_root *)roots.items + i, i);
    resolve_candidates();
    flush_pointers();
    write_all(roots.items, roots.count * sizeof(zp_snapshot_root));
    end_with((zp_snapshot_outcome){0});
}
