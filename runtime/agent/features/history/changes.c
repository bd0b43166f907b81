#include "features/history/changes.h"

#include "abi/calls.h"
#include "abi/spans.h"
#include "base/memory.h"
#include "features/heap/peak.h"

#include <string.h>

#define MOST_RECORDS (1u << 17)
#define WORDS_PER_LINE 8

/* A record that holds counters. */
typedef struct {
    uint32_t offset;
    zp_list list;
} watched_record;

static struct {
    zp_offset newest_seen[ZP_LIST_LIMIT];
    size_t count;
    watched_record items[MOST_RECORDS]; /* by offset */
} * watched;

/* Laid out like the file. A forked child finds it zero, and uses it again. */
static char *copy;
static size_t copy_bytes;

bool zp_changes_start(void) {
    watched = zp_memory_map(sizeof *watched, ZP_WIPED_ON_FORK);
    return watched != NULL;
}

bool zp_changes_open(void) {
    if (!copy || copy_bytes < zp_recording.timeline_start) {
        copy_bytes = zp_recording.timeline_start;
        copy = zp_memory_map(copy_bytes, ZP_WIPED_ON_FORK);
    }
    zp_slice_bytes_distance = copy ? (uintptr_t)copy - (uintptr_t)zp_recording.header : 0;
    return copy != NULL;
}

static uint32_t key_of(const void *counter) {
    return (uint32_t)(zp_offset_of(counter) / sizeof(uint64_t));
}

static uint64_t *copy_of(const void *counter) {
    return (uint64_t *)(copy + zp_offset_of(counter));
}

static void collect_word(zp_slice_draft *draft, const void *counter) {
    uint64_t now = *(const volatile uint64_t *)counter, *before = copy_of(counter);
    if (likely(now == *before)) return;
    zp_draft_add(draft, &(zp_change){key_of(counter), .words = {now - *before}});
    *before = now;
}

static void collect_cell(zp_slice_draft *draft, const zp_cell *cell, zp_slice_peak peak,
                         zp_tally left_out) {
    zp_change change = {key_of(&cell->heap), .heap = cell->heap};
    change.heap.allocated.count -= left_out.count;
    change.heap.allocated.bytes -= left_out.bytes;
    bool has_blocks = zp_cell_has_blocks(cell);
    if (has_blocks) change.heap.bytes_at_peak = 0;
    uint64_t *before = copy_of(&cell->heap), differences = 0;
    for (unsigned i = 0; i < ZP_CHANGE_WORDS; i++) differences |= change.words[i] ^ before[i];
    if (likely(!differences)) return;

    int64_t end_bytes = zp_live_bytes_of(&change.heap);
    for (unsigned i = 0; i < ZP_CHANGE_WORDS; i++) {
        change.words[i] -= before[i];
        before[i] += change.words[i];
    }
    if (has_blocks && peak != ZP_PEAK_AT_START) {
        int64_t peak_bytes =
            peak == ZP_PEAK_AS_NOTED ? zp_bytes_at_slice_peak(cell, end_bytes) : end_bytes;
        change.heap.bytes_at_peak = zp_live_bytes_of(&change.heap) + peak_bytes - end_bytes;
    }
    zp_draft_add(draft, &change);
}

static void watch_new_records(zp_list list, size_t size_bytes) {
    zp_offset newest = zp_recording.header->lists[list];
    zp_offset last = zp_records_end() - size_bytes;
    size_t first_new = watched->count;
    for (zp_offset at = newest; at && at <= last && at % sizeof(uint64_t) == 0 &&
                                at != watched->newest_seen[list] && watched->count < MOST_RECORDS;
         at = ((const zp_record *)zp_at_offset(at))->next)
        watched->items[watched->count++] = (watched_record){(uint32_t)at, list};
    watched->newest_seen[list] = newest;

    /* A list is newest first, so once reversed the new ones are nearly in order. */
    watched_record *items = watched->items;
    for (size_t low = first_new, high = watched->count; low + 1 < high; low++, high--) {
        watched_record newer = items[low];
        items[low] = items[high - 1];
        items[high - 1] = newer;
    }
    for (size_t i = first_new; i < watched->count; i++) {
        watched_record moved = items[i];
        size_t place = i;
        for (; place && items[place - 1].offset > moved.offset; place--)
            items[place] = items[place - 1];
        items[place] = moved;
    }
}

static size_t collect_route(zp_slice_draft *draft, const zp_route_record *route) {
    for (size_t i = 0; i < ZP_ROUTE_STATUSES; i++) collect_word(draft, &route->statuses[i].count);
    for (size_t i = 0; i < ZP_LATENCY_BUCKETS; i++) collect_word(draft, &route->latencies[i]);
    return ZP_LATENCY_BUCKETS / WORDS_PER_LINE;
}

static size_t collect_calls(zp_slice_draft *draft, const zp_call_page_record *page) {
    size_t count = 0;
    for (; count < ZP_CALL_PAGE_ENTRIES && page->entries[count].function; count++) {
        collect_word(draft, &page->entries[count].counters.calls);
        collect_word(draft, &page->entries[count].counters.ticks);
    }
    return count / 2;
}

size_t zp_changes_collect(zp_slice_draft *draft, zp_slice_peak peak, zp_block newest) {
    size_t thread_count = zp_smaller(zp_recording.header->threads.count, ZP_THREADS_LISTED + 1);
    for (size_t i = 0; i < thread_count; i++) collect_word(draft, &zp_recording.threads[i].cpu_ns);

    size_t cell_count = zp_table_count(ZP_TABLE_CELLS), line_count = thread_count + cell_count;
    for (size_t id = 1; id < cell_count; id++) {
        const zp_cell *cell = &zp_recording.cells[id];
        if (cell->kind == ZP_CELL_UNUSED) continue;
        collect_cell(draft, cell, peak,
                     id == newest.cell ? (zp_tally){1, newest.size_bytes} : (zp_tally){0});
    }

    watch_new_records(ZP_LIST_ROUTES, sizeof(zp_route_record));
    watch_new_records(ZP_LIST_CALL_PAGES, sizeof(zp_call_page_record));
    for (size_t i = 0; i < watched->count; i++) {
        const void *record = zp_at_offset(watched->items[i].offset);
        line_count += watched->items[i].list == ZP_LIST_ROUTES ? collect_route(draft, record)
                                                               : collect_calls(draft, record);
    }
    return line_count;
}
