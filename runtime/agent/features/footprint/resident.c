/* The kernel gives each mapping's resident size, and the shadow tells which are the allocator's.
 * mallinfo is no help: it takes the allocator's locks and follows every free list, so it can be
 * slow, and can hang or crash a program whose heap is damaged. */
#include "features/footprint/resident.h"

#include "abi/timeline.h"
#include "base/maps.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/process/linkage.h"
#include "core/process/process.h"
#include "features/heap/shadow.h"
#include "features/mappings/mappings.h"
#include "libc/threads.h"

#include <dlfcn.h>
#include <string.h>

#define SHADOW_REGION_BYTES ((uintptr_t)1 << ZP_REGION_BITS)
#define PAGES_AT_ONCE 1024
/* A larger mapping is mostly untouched, and asking about each of its pages takes too long. */
#define VAST_BYTES ((uint64_t)16 << 30)

typedef enum { ANONYMOUS, NAMED_HEAP, NAMED_STACK, FILE_BACKED, AGENT_FILE } region_kind;

typedef struct {
    uint64_t heap_bytes; /* the allocator's, free or not, but for the lone blocks */
    uint64_t lone_bytes; /* of the blocks that glibc has mapped one by one */
    uint64_t stack_bytes, file_bytes, other_bytes, zprof_bytes;
    uint64_t lone_asked_bytes; /* no part of the whole */
} zp_resident;

typedef struct {
    zp_resident *result;
    zp_rss_split *split;
    uint32_t vast_cell; /* of a mapping that was too large to measure, or 0 */
    uintptr_t start, end;
    region_kind kind;
} survey;

static uint64_t resident_bytes_in(uintptr_t start, size_t size_bytes) {
    unsigned char pages[PAGES_AT_ONCE] = {0};
    uint64_t bytes = 0;
    for (size_t left = zp_round_up(size_bytes, ZP_PAGE_BYTES) / ZP_PAGE_BYTES; left;) {
        size_t count = left < PAGES_AT_ONCE ? left : PAGES_AT_ONCE;
        if (zp_syscall(SYS_mincore, start, count * ZP_PAGE_BYTES, pages) < 0) break;
        for (size_t i = 0; i < count; i++) bytes += (pages[i] & 1) * ZP_PAGE_BYTES;
        start += count * ZP_PAGE_BYTES;
        left -= count;
    }
    return bytes;
}

/* The first page from `page` on whose shadow has been touched, or `end`. */
static uintptr_t next_shadowed_page(uintptr_t page, uintptr_t end) {
    static unsigned char pages[PAGES_AT_ONCE];
    const uintptr_t covered_bytes = ZP_PAGE_BYTES / sizeof(uint64_t) << ZP_GRANULE_BITS;
    while (page < end) {
        uintptr_t first = page & ~(covered_bytes - 1);
        uintptr_t region_end = (page | (SHADOW_REGION_BYTES - 1)) + 1;
        size_t count = (region_end - first) / covered_bytes;
        if (count > PAGES_AT_ONCE) count = PAGES_AT_ONCE;
        const uint64_t *words = zp_shadow_word(first);
        if (!words || zp_syscall(SYS_mincore, words, count * ZP_PAGE_BYTES, pages) < 0) {
            page = region_end;
            continue;
        }
        for (size_t i = 0; i < count; i++, page = first + i * covered_bytes)
            if (pages[i] & 1) return page < end ? page : end;
    }
    return end;
}

/* Such a block starts in the first bytes of its mapping, which may have merged with its
 * neighbours. Returns their resident bytes. */
static uint64_t count_lone_blocks(survey *self) {
    uint64_t bytes = 0;
    for (uintptr_t page = self->start; (page = next_shadowed_page(page, self->end)) < self->end;) {
        uint64_t word = 0;
        for (uintptr_t at = page; !word && at <= page + ZP_GLIBC_LONE_HEADER_BYTES;
             at += sizeof word)
            word = *zp_shadow_word(at);
        uint64_t size_bytes = zp_shadow_unpack(word).size_bytes;
        if (size_bytes < ZP_PAGE_BYTES || size_bytes > self->end - page) size_bytes = 0;
        self->result->lone_asked_bytes += size_bytes;
        bytes += resident_bytes_in(page, size_bytes);
        page += size_bytes ? zp_round_up(size_bytes, ZP_PAGE_BYTES) : ZP_PAGE_BYTES;
    }
    return bytes;
}

/* The highest mapping of a running thread that lies in the region and below `end`. */
static zp_thread_mapping running_stack_below(const survey *self, uintptr_t end) {
    uintptr_t highest = 0;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        const zp_thread *thread = zp_thread_in_slot(slot);
        if (thread && thread->stack_high > self->start && thread->stack_high < end)
            highest = zp_larger(highest, thread->stack_high);
    }
    return zp_thread_mapping_of(highest);
}

/* The resident bytes of the region's stacks. libc keeps those of threads that have ended, which are
 * found where they end at the region's end or at another stack. */
static uint64_t count_stacks(const survey *self) {
    uint64_t bytes = 0;
    for (uintptr_t end = self->end; end > self->start;) {
        zp_thread_mapping stack = {0};
        if (resident_bytes_in(end - ZP_PAGE_BYTES, ZP_PAGE_BYTES))
            stack = zp_thread_mapping_ending_at(end);
        if (!stack.end) stack = running_stack_below(self, end);
        if (!stack.end) break;
        end = zp_larger(stack.start & -ZP_PAGE_BYTES, self->start);
        bytes += resident_bytes_in(end, stack.end - end);
    }
    return bytes;
}

/* Where the list is full, the smallest entry makes room for a larger one. */
static void add_mapping(zp_rss_split *split, uint32_t cell, uint64_t bytes) {
    split->mapped_bytes += bytes;
    size_t count = zp_smaller(split->mapping_count, ZP_SPLIT_MAPPING_LIMIT), place = 0;
    for (size_t i = 0; i < count; i++) {
        if (split->mappings[i].cell == cell) {
            split->mappings[i].bytes += bytes;
            return;
        }
        if (split->mappings[i].bytes < split->mappings[place].bytes) place = i;
    }
    if (count < ZP_SPLIT_MAPPING_LIMIT && bytes)
        split->mapping_count = (place = count) + 1;
    else if (bytes <= split->mappings[place].bytes)
        return;
    split->mappings[place].cell = cell;
    split->mappings[place].bytes = bytes;
}

/* Returns the resident bytes of the program's own mappings in the region, up to `most_bytes`. */
static uint64_t count_mappings(survey *self, uint64_t most_bytes) {
    uint64_t left_bytes = most_bytes, mask = zp_mappings_lock();
    zp_extent own = {.end = self->start};
    while (zp_mappings_find_locked(own.end, self->end, &own)) {
        if (own.kind == ZP_MAPPING_RESERVED) continue;
        if (own.end - own.start > VAST_BYTES) {
            self->vast_cell = own.cell;
            continue;
        }
        uintptr_t page = own.start & -ZP_PAGE_BYTES;
        uint64_t bytes = zp_smaller(resident_bytes_in(page, own.end - page), own.end - own.start);
        bytes = zp_smaller(bytes, left_bytes);
        add_mapping(self->split, own.cell, bytes);
        left_bytes -= bytes;
    }
    zp_mappings_unlock(mask);
    return most_bytes - left_bytes;
}

/* Gives `bytes` to the mapping that was too large, if there was one. Returns what it took. */
static uint64_t count_vast_mapping(survey *self, uint64_t bytes) {
    if (!self->vast_cell) return 0;
    add_mapping(self->split, self->vast_cell, bytes);
    self->vast_cell = 0;
    return bytes;
}

static uint64_t *part_for_anonymous(survey *self, uint64_t *rss_bytes) {
    zp_resident *result = self->result;
    if (zp_memory_holds(self->start)) return &result->zprof_bytes;
    uint64_t stack_bytes = zp_smaller(count_stacks(self), *rss_bytes);
    result->stack_bytes += stack_bytes;
    *rss_bytes -= stack_bytes;
    bool may_be_arena = !zp_heap_is_glibcs() || self->start % ZP_GLIBC_HEAP_BYTES == 0;
    if (may_be_arena && next_shadowed_page(self->start, self->end) < self->end)
        return &result->heap_bytes;
    uint64_t lone_bytes = zp_heap_is_glibcs() ? count_lone_blocks(self) : 0;
    if (lone_bytes > *rss_bytes) lone_bytes = *rss_bytes;
    result->lone_bytes += lone_bytes;
    *rss_bytes -= lone_bytes;
    return &result->other_bytes;
}

static void add_region(survey *self, uint64_t rss_bytes) {
    zp_resident *result = self->result;
    if (self->kind == ANONYMOUS || self->kind == NAMED_HEAP) {
        uint64_t own_bytes = count_mappings(self, rss_bytes);
        own_bytes += count_vast_mapping(self, rss_bytes - own_bytes);
        result->other_bytes += own_bytes;
        rss_bytes -= own_bytes;
        if (!rss_bytes) return;
    }
    uint64_t *parts[] = {[NAMED_HEAP] = &result->heap_bytes,
                         [NAMED_STACK] = &result->stack_bytes,
                         [FILE_BACKED] = &result->file_bytes,
                         [AGENT_FILE] = &result->zprof_bytes};
    uint64_t *part =
        self->kind == ANONYMOUS ? part_for_anonymous(self, &rss_bytes) : parts[self->kind];
    *part += rss_bytes;
}

static region_kind kind_of(const zp_region *region) {
    if (region->start - (uintptr_t)zp_recording.header < zp_recording.size_bytes ||
        zp_after_prefix(zp_base_name(region->path), "libzprof.so"))
        return AGENT_FILE;
    if (strcmp(region->path, "[heap]") == 0) return NAMED_HEAP;
    if (strcmp(region->path, "[stack]") == 0) return NAMED_STACK;
    bool is_file = region->path[0] == '/' && !zp_after_prefix(region->path, "/dev/zero");
    return is_file ? FILE_BACKED : ANONYMOUS;
}

/* The number of a line such as "Rss:    12 kB", or 0. */
static uint64_t bytes_after(const char *line, const char *label) {
    const char *number = zp_after_prefix(line, label);
    if (!number) return 0;
    while (*number == ' ' || *number == '\t') number++;
    return zp_parse_number(&number, 10) * 1024;
}

static bool read_mapping_line(const char *line, void *context) {
    survey *self = context;
    if (*line >= 'A' && *line <= 'Z') {
        uint64_t rss_bytes = bytes_after(line, "Rss:");
        if (rss_bytes) add_region(self, rss_bytes);
        return true;
    }
    zp_region region = zp_region_parse(line);
    self->start = region.start;
    self->end = region.end;
    self->kind = kind_of(&region);
    return true;
}

static bool read_status_line(const char *line, void *context) {
    uint64_t *peak_bytes = context;
    *peak_bytes = bytes_after(line, "VmHWM:");
    return !*peak_bytes;
}

uint64_t zp_resident_peak_bytes(void) {
    uint64_t peak_bytes = 0;
    zp_lines_visit("/proc/thread-self/status", read_status_line, &peak_bytes);
    return peak_bytes;
}

static uint64_t timeline_bytes(void) {
    zp_offset offset = zp_recording.header->lists[ZP_LIST_TIMELINE];
    if (!offset || offset >= zp_records_end()) return 0;
    const zp_timeline_record *timeline = zp_at_offset(offset);
    return timeline->chunk_count * sizeof(zp_chunk);
}

/* Reserving a page of the recording makes it resident, so no system call need ask. */
uint64_t zp_resident_recorded_bytes(uint64_t file_bytes) {
    const zp_recording_header *header = zp_recording.header;
    uint64_t table_bytes =
        header->cells.count * sizeof(zp_cell) + header->paths.count * sizeof(zp_path);
    uint64_t record_bytes = zp_records_end() - header->records_start;
    return zp_smaller(table_bytes + record_bytes + timeline_bytes(), file_bytes);
}

uint64_t zp_resident_private_bytes(void) {
    uint64_t bytes = 0;
    size_t count;
    const zp_mapping *mappings = zp_memory_mappings(&count);
    for (size_t i = 0; i < count; i++)
        bytes += resident_bytes_in((uintptr_t)mappings[i].start, mappings[i].size_bytes);
    return bytes;
}

/* A block that was never written is not resident, so the heap's pages bound the live bytes. */
static void fill_parts(zp_rss_split *split, const zp_resident *resident, uint64_t live_bytes) {
    uint64_t shared_bytes = live_bytes - zp_smaller(live_bytes, resident->lone_asked_bytes);
    shared_bytes = zp_smaller(shared_bytes, resident->heap_bytes);
    ZP_PART(split, LIVE) = shared_bytes + resident->lone_bytes;
    ZP_PART(split, FREE) = resident->heap_bytes - shared_bytes;
    ZP_PART(split, STACKS) = resident->stack_bytes;
    ZP_PART(split, FILES) = resident->file_bytes;
    ZP_PART(split, OTHER) = resident->other_bytes;
    ZP_PART(split, ZPROF) = resident->zprof_bytes;
}

bool zp_resident_measure(zp_rss_split *split, uint64_t live_bytes) {
    zp_resident resident = {0};
    survey self = {.result = &resident, .split = split};
    if (!zp_lines_visit("/proc/thread-self/smaps", read_mapping_line, &self)) return false;
    fill_parts(split, &resident, live_bytes);
    return true;
}

static bool estimate_region(const zp_region *region, void *context) {
    survey *self = context;
    zp_resident *result = self->result;
    region_kind kind = kind_of(region);
    self->start = region->start;
    self->end = region->end;
    if (kind == NAMED_STACK)
        result->stack_bytes += resident_bytes_in(self->start, self->end - self->start);
    if (kind != ANONYMOUS && kind != NAMED_HEAP) return true;
    uint64_t own_bytes = count_mappings(self, UINT64_MAX);
    result->other_bytes += own_bytes;
    /* The kernel counts shared memory among the files. */
    if (region->shared) result->file_bytes -= zp_smaller(result->file_bytes, own_bytes);
    struct dl_find_object binary;
    if (!region->path[0] && _dl_find_object((void *)self->start, &binary) == 0)
        result->other_bytes += resident_bytes_in(
            self->start, zp_smaller(self->end, (uintptr_t)binary.dlfo_map_end) - self->start);
    return true;
}

/* Those of running threads, but for the first thread's and for any in the program's mappings. */
static uint64_t thread_stack_bytes(void) {
    uint64_t bytes = 0;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        const zp_thread *thread = zp_thread_in_slot(slot);
        if (!thread || thread->state == ZP_SLOT_FREE || thread->tid == zp_process->pid) continue;
        uintptr_t low = thread->stack_low & -ZP_PAGE_BYTES, high = thread->stack_high;
        zp_extent own;
        if (high - low < VAST_BYTES && !zp_mappings_find(high - 1, high, &own))
            bytes += resident_bytes_in(low, high - low);
    }
    return bytes;
}

bool zp_resident_estimate(zp_rss_split *split, zp_footprint_point point,
                          zp_footprint_shares shares) {
    zp_resident resident = {.stack_bytes = thread_stack_bytes(),
                            .file_bytes = shares.file_bytes,
                            .zprof_bytes = shares.zprof_bytes};
    survey self = {.result = &resident, .split = split};
    if (!zp_maps_visit(estimate_region, &self)) return false;
    /* The recording is a file, and in zprof's share already. */
    resident.file_bytes -=
        zp_smaller(resident.file_bytes, zp_resident_recorded_bytes(shares.file_bytes));
    uint64_t known_bytes =
        resident.stack_bytes + resident.file_bytes + resident.other_bytes + resident.zprof_bytes;
    resident.heap_bytes = point.rss_bytes - zp_smaller(point.rss_bytes, known_bytes);
    uint64_t spare_bytes = resident.heap_bytes - zp_smaller(resident.heap_bytes, point.heap_bytes);
    spare_bytes = count_vast_mapping(&self, spare_bytes);
    resident.heap_bytes -= spare_bytes;
    resident.other_bytes += spare_bytes;
    fill_parts(split, &resident, point.heap_bytes);
    return true;
}
