/* The shadow knows only where blocks start, so this searches it backwards, a page at a time. The
 * cache ends a search at the first page that an earlier one has settled. */
#include "features/arena/chunks.h"

#include "features/heap/shadow.h"

#define LARGEST_CHUNK_BYTES ((uintptr_t)1 << 36)
/* Spares an arena that grows downwards a long search for each page. */
#define PAGES_RULED_OUT 64

static uintptr_t page_of(uintptr_t address) {
    return address & ~(ZP_PAGE_BYTES - 1);
}

static _Atomic uintptr_t *entry_for(zp_chunk_cache *cache, uintptr_t address) {
    return &cache->entries[address / ZP_PAGE_BYTES % ZP_CHUNK_CACHE_ENTRIES];
}

static bool is_ruled_out(zp_chunk_cache *cache, uintptr_t address) {
    return *entry_for(cache, address) == page_of(address) + 1;
}

/* The block in the granule of `last` that starts last, but not after that; or none. */
static zp_block_entry last_in_granule(uintptr_t last) {
    const uint64_t *word = zp_shadow_word(last);
    zp_block_entry blocks[ZP_BLOCKS_PER_GRANULE];
    uintptr_t granule = last >> ZP_GRANULE_BITS << ZP_GRANULE_BITS;
    size_t count = word && *word ? zp_shadow_blocks_in(*word, granule, blocks) : 0;
    while (count && blocks[count - 1].address > last) count--;
    return count ? blocks[count - 1] : (zp_block_entry){0};
}

static zp_block block_if_holding(uintptr_t start, uintptr_t address) {
    zp_block_entry found = last_in_granule(start);
    bool holds = found.address == start && address - start < found.block.size_bytes;
    return holds ? found.block : (zp_block){0};
}

/* The start of the last block in the page of `last`, and not after it; or 0. */
static uintptr_t last_start_in_page(uintptr_t last) {
    uintptr_t start = 0;
    for (uintptr_t page = page_of(last); !start && page_of(last) == page;
         last = (last >> ZP_GRANULE_BITS << ZP_GRANULE_BITS) - 1)
        start = last_in_granule(last).address;
    return start;
}

/* The only block that could hold `address`, or 0. */
static uintptr_t search(zp_chunk_cache *cache, uintptr_t address) {
    for (uintptr_t last = address; address - last < LARGEST_CHUNK_BYTES;) {
        if (!zp_shadow_word(last)) {
            last = (last >> ZP_REGION_BITS << ZP_REGION_BITS) - 1;
            continue;
        }
        uintptr_t known = *entry_for(cache, last);
        if (block_if_holding(known, address).cell) return known;
        uintptr_t start = last_start_in_page(last);
        if (start || is_ruled_out(cache, last)) return start;
        last = page_of(last) - 1;
    }
    return 0;
}

static void rule_out(zp_chunk_cache *cache, uintptr_t address, uintptr_t nearest_start) {
    uintptr_t page = page_of(address);
    for (int i = 0; i < PAGES_RULED_OUT && page > nearest_start; i++, page -= ZP_PAGE_BYTES)
        *entry_for(cache, page) = page + 1;
}

uint32_t zp_chunk_around(zp_chunk_cache *cache, uintptr_t address, size_t size_bytes) {
    if (is_ruled_out(cache, address)) return 0;
    uintptr_t start = *entry_for(cache, address);
    zp_block chunk = block_if_holding(start, address);
    if (!chunk.cell) {
        start = search(cache, address);
        chunk = block_if_holding(start, address);
        if (chunk.cell)
            *entry_for(cache, address) = start;
        else
            rule_out(cache, address, start);
    }
    return size_bytes <= chunk.size_bytes - (address - start) ? chunk.cell : 0;
}
