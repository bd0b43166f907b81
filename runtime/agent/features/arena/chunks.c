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

static zp_block block_if_holding(uintptr_t start, uintptr_t address) {
    const uint64_t *word = start ? zp_shadow_word(start) : NULL;
    uint64_t packed = word ? *word : 0;
    zp_block block = zp_shadow_unpack(packed);
    bool holds = zp_shadow_word_holds(packed, start) && address - start < block.size_bytes;
    return holds ? block : (zp_block){0};
}

/* The start of the last block in the page of `last`, and not after it; or 0. */
static uintptr_t last_start_in_page(uintptr_t last) {
    uintptr_t page = page_of(last);
    const uint64_t *first = zp_shadow_word(page);
    for (size_t i = 1 + ((last - page) >> zp_shadow.granule_bits); i-- > 0;) {
        uint64_t word = first[i];
        if (!word) continue;
        uintptr_t granule = page + (i << zp_shadow.granule_bits);
        uintptr_t start = granule / 32 * 32 + (word >> ZP_CELL_ID_BITS) % 32;
        if (start <= last) return start;
    }
    return 0;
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
