/* The kernel gives each mapping's resident size, and the shadow tells which are the allocator's.
 * mallinfo is no help: it takes the allocator's locks and follows every free list, so it can be
 * slow, and can hang or crash a program whose heap is damaged. */
#include "features/footprint/resident.h"

#include "base/maps.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/process/linkage.h"
#include "features/heap/shadow.h"
#include "libc/threads.h"

#include <string.h>

#define SHADOW_REGION_BYTES ((uintptr_t)1 << ZP_REGION_BITS)
#define PAGES_AT_ONCE 1024

typedef enum { ANONYMOUS, NAMED_HEAP, NAMED_STACK, FILE_BACKED, AGENT_FILE } region_kind;

typedef struct {
    zp_resident *result;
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
    zp_resident *result = context;
    result->peak_bytes = bytes_after(line, "VmHWM:");
    return !result->peak_bytes;
}

uint64_t zp_resident_agent_bytes(void) {
    const zp_recording_header *header = zp_recording.header;
    uint64_t bytes = header->cells.count * sizeof(zp_cell) + header->paths.count * sizeof(zp_path);
    size_t count;
    const zp_mapping *mappings = zp_memory_mappings(&count);
    for (size_t i = 0; i < count; i++)
        bytes += resident_bytes_in((uintptr_t)mappings[i].start, mappings[i].size_bytes);
    return bytes;
}

bool zp_resident_measure(zp_resident *resident) {
    *resident = (zp_resident){0};
    survey self = {.result = resident};
    return zp_lines_visit("/proc/thread-self/smaps", read_mapping_line, &self) &&
           zp_lines_visit("/proc/thread-self/status", read_status_line, resident);
}
