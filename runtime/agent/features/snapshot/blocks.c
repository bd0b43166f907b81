#include "features/snapshot/blocks.h"

#include "abi/allocators.h"
#include "features/heap/shadow.h"
#include "features/snapshot/pages.h"

#define BUCKET_BITS 8
#define BUCKETS_PER_REGION ((size_t)1 << (ZP_REGION_BITS - BUCKET_BITS))
#define LARGE_BYTES ((size_t)64 << 10)
#define LARGEST_ALIGNMENT 4096 /* of an array whose count is looked for */

static_assert(ZP_CELL_ID_BITS <= 21, "a zp_snapshot_block holds a cell's id");

static zp_scan_list all, large;     /* of zp_snapshot_block, and of their indexes */
static uint32_t **buckets;          /* by region; an entry is 1 + an index */
static uint16_t *count_bytes_limit; /* by cell: the most that an array's count takes, or 0 */
static bool *is_empty_array;        /* by block */

void zp_blocks_note_array_cells(void) {
    count_bytes_limit = zp_scan_map(ZP_CELL_LIMIT * sizeof *count_bytes_limit);
    const zp_table *cells = &zp_recording.header->cells;
    for (size_t id = zp_smaller(zp_smaller(cells->count, cells->capacity), ZP_CELL_LIMIT);
         id-- > 0;) {
        uint32_t allocator = zp_allocator_in(zp_recording.cells[id].detail);
        if (allocator == ZP_ALLOCATOR_NEW_ARRAY || allocator == ZP_ALLOCATOR_NEW_ARRAY_NOTHROW)
            count_bytes_limit[id] = _Alignof(max_align_t);
        /* The C++ runtimes pass an aligned new on to one of the first two. */
        if (allocator == ZP_ALLOCATOR_ALIGNED_ALLOC || allocator == ZP_ALLOCATOR_POSIX_MEMALIGN ||
            allocator == ZP_ALLOCATOR_NEW_ARRAY_ALIGNED ||
            allocator == ZP_ALLOCATOR_NEW_ARRAY_ALIGNED_NOTHROW)
            count_bytes_limit[id] = LARGEST_ALIGNMENT;
    }
}

static void add_block(zp_scan_list *list, uintptr_t address, zp_block block) {
    *(zp_snapshot_block *)zp_scan_list_add(list, sizeof(zp_snapshot_block)) =
        (zp_snapshot_block){zp_data_address(address), block.cell, block.size_bytes};
}

static void collect_words(zp_range part, void *region_index) {
    const uint64_t *words = zp_shadow.regions[(size_t)region_index];
    uintptr_t base = (uintptr_t)region_index << ZP_REGION_BITS;
    for (const uint64_t *word = (uint64_t *)part.start; word < (uint64_t *)part.end; word++) {
        if (!*word) continue;
        uintptr_t granule = base + ((uintptr_t)(word - words) << ZP_GRANULE_BITS);
        zp_block_entry blocks[ZP_BLOCKS_PER_GRANULE];
        for (size_t i = 0, count = zp_shadow_blocks_in(*word, granule, blocks); i < count; i++)
            add_block(&all, blocks[i].address, blocks[i].block);
    }
}

static void note_regions(zp_range part, void *list) {
    size_t first = (part.start - (uintptr_t)zp_shadow.regions) / sizeof *zp_shadow.regions;
    for (size_t i = first; i < first + (part.end - part.start) / sizeof *zp_shadow.regions; i++)
        if (zp_shadow.regions[i]) *(size_t *)zp_scan_list_add(list, sizeof i) = i;
}

static void collect_shadow(void) {
    zp_scan_list used = {0};
    uintptr_t table = (uintptr_t)zp_shadow.regions;
    zp_pages_visit((zp_range){table, table + ZP_REGION_COUNT * sizeof *zp_shadow.regions},
                   note_regions, &used);
    size_t region_bytes = sizeof(uint64_t) << (ZP_REGION_BITS - ZP_GRANULE_BITS);
    for (size_t i = 0; i < used.count; i++) {
        size_t index = ((size_t *)used.items)[i];
        uintptr_t words = (uintptr_t)zp_shadow.regions[index];
        zp_pages_visit((zp_range){words, words + region_bytes}, collect_words, (void *)index);
    }
}

static void merge_overflow(void) {
    const zp_block_table *table = zp_shadow.overflow;
    zp_scan_list extra = {0};
    for (size_t i = 0; i < table->capacity; i++)
        if (table->entries[i].address)
            add_block(&extra, table->entries[i].address, table->entries[i].block);
    zp_sort_by_address(extra.items, extra.count);
    size_t left = all.count;
    for (size_t i = 0; i < extra.count; i++) zp_scan_list_add(&all, sizeof(zp_snapshot_block));
    zp_snapshot_block *merged = all.items, *others = extra.items;
    for (size_t right = extra.count; right > 0;) {
        zp_snapshot_block *place = &merged[left + right - 1];
        bool is_left = left > 0 && merged[left - 1].address > others[right - 1].address;
        *place = is_left ? merged[--left] : others[--right];
    }
}

static uintptr_t end_of(const zp_snapshot_block *block) {
    return block->address + (block->size_bytes ? (uintptr_t)block->size_bytes : 1);
}

static void index_block(const zp_snapshot_block *block, uint32_t index) {
    uintptr_t last = end_of(block) - 1;
    if (block->size_bytes > LARGE_BYTES) {
        *(uint32_t *)zp_scan_list_add(&large, sizeof index) = index;
        last = block->address;
    }
    for (uintptr_t bucket = block->address >> BUCKET_BITS; bucket <= last >> BUCKET_BITS;
         bucket++) {
        uint32_t **region = &buckets[bucket / BUCKETS_PER_REGION % ZP_REGION_COUNT];
        if (!*region) *region = zp_scan_map(BUCKETS_PER_REGION * sizeof **region);
        uint32_t *entry = &(*region)[bucket % BUCKETS_PER_REGION];
        if (!*entry) *entry = index + 1;
    }
}

void zp_blocks_collect(void) {
    collect_shadow();
    merge_overflow();
}

bool zp_blocks_have_room(uintptr_t address, uint64_t size_bytes) {
    const zp_snapshot_block *blocks = all.items;
    size_t next = zp_block_from(address);
    return next == all.count || blocks[next].address >= address + zp_larger(size_bytes, 1);
}

void zp_blocks_insert(zp_snapshot_block block) {
    size_t index = zp_block_from(block.address);
    zp_scan_list_add(&all, sizeof block);
    zp_snapshot_block *blocks = all.items;
    for (size_t i = all.count - 1; i > index; i--) blocks[i] = blocks[i - 1];
    blocks[index] = block;
}

const zp_snapshot_block *zp_block_starting_at(uintptr_t address) {
    const zp_snapshot_block *blocks = all.items;
    size_t index = zp_block_from(address);
    return index < all.count && blocks[index].address == address ? &blocks[index] : NULL;
}

static void note_if_zero(zp_range word, void *is_zero) {
    *(bool *)is_zero = !*(const size_t *)word.start;
}

/* The count is padded to the class's alignment. If no block starts at its end, a mistake is
 * unlikely, so more passes: any padding, and a bare count from a class's own operator new[]. */
static bool looks_like_empty_array(const zp_live_blocks *blocks, size_t index) {
    const zp_snapshot_block *block = &blocks->items[index];
    uint64_t size_bytes = block->size_bytes;
    uintptr_t end = end_of(block);
    if (size_bytes < sizeof(size_t) || size_bytes > LARGEST_ALIGNMENT ||
        size_bytes & (size_bytes - 1))
        return false;
    bool has_neighbour = index + 1 < blocks->count && block[1].address == end;
    size_t limit_bytes = count_bytes_limit[block->cell];
    if (has_neighbour ? size_bytes > limit_bytes : !limit_bytes && size_bytes > sizeof(size_t))
        return false;
    bool is_zero = false;
    zp_pages_visit((zp_range){end - sizeof(size_t), end}, note_if_zero, &is_zero);
    return is_zero;
}

zp_live_blocks zp_blocks_index(void) {
    if (all.count > ZP_SNAPSHOT_COUNT_LIMIT) zp_scan_fail(ZP_SNAPSHOT_FAULT_TOO_LARGE, 0);
    buckets = zp_scan_map(ZP_REGION_COUNT * sizeof *buckets);
    zp_live_blocks blocks = {.items = all.items, .count = all.count};
    is_empty_array = zp_scan_map(all.count + 1);
    if (blocks.count) blocks.low = blocks.items[0].address - 1;
    for (size_t i = 0; i < blocks.count; i++) {
        index_block(&blocks.items[i], (uint32_t)i);
        if (looks_like_empty_array(&blocks, i)) is_empty_array[i] = blocks.has_empty_arrays = true;
        blocks.span_bytes = zp_larger(blocks.span_bytes, end_of(&blocks.items[i]) + 1 - blocks.low);
    }
    return blocks;
}

static const uint32_t *bucket_of(uintptr_t address) {
    static const uint32_t empty;
    const uint32_t *region = buckets[(address >> ZP_REGION_BITS) % ZP_REGION_COUNT];
    return region ? &region[(address >> BUCKET_BITS) % BUCKETS_PER_REGION] : &empty;
}

static bool holds(uint32_t index, uintptr_t address) {
    const zp_snapshot_block *block = (zp_snapshot_block *)all.items + index;
    return address >= block->address && address < end_of(block);
}

static uint32_t find_large(uintptr_t address) {
    const zp_snapshot_block *blocks = all.items;
    const uint32_t *indexes = large.items;
    size_t low = 0, high = large.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (blocks[indexes[middle]].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && holds(indexes[low - 1], address) ? indexes[low - 1] : ZP_NO_BLOCK;
}

static uint32_t find_from(uint32_t entry, uintptr_t address) {
    const zp_snapshot_block *blocks = all.items;
    if (!entry) return find_large(address);
    while (entry < all.count && blocks[entry].address <= address) entry++;
    return holds(entry - 1, address) ? entry - 1 : find_large(address);
}

void zp_blocks_find(const uintptr_t *addresses, uint32_t *found, size_t count) {
    for (size_t i = 0; i < count; i++) __builtin_prefetch(bucket_of(addresses[i]));
    for (size_t i = 0; i < count; i++) {
        found[i] = *bucket_of(addresses[i]);
        __builtin_prefetch((zp_snapshot_block *)all.items + found[i]);
    }
    for (size_t i = 0; i < count; i++) found[i] = find_from(found[i], addresses[i]);
}

uint32_t zp_empty_array_at(uintptr_t address) {
    uint32_t index = find_from(*bucket_of(address - 1), address - 1);
    bool is_at_end = index != ZP_NO_BLOCK && is_empty_array[index] && !holds(index, address);
    return is_at_end ? index : ZP_NO_BLOCK;
}

bool zp_is_in_block(uintptr_t address) {
    return find_from(*bucket_of(address), address) != ZP_NO_BLOCK;
}

size_t zp_block_from(uintptr_t address) {
    const zp_snapshot_block *blocks = all.items;
    size_t low = 0, high = all.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (end_of(&blocks[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
