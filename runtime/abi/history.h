/* The history: what the recording's counters gained in each *slice* of the run's time.
 *
 *   zp_history_record -> newest slice -> older slice -> ...
 *                          |
 *                        block -> block -> ...        a zp_slice_head, then changes by rising key
 *
 * A *change* is what up to six neighbouring words of the file gained, and its key is the place of
 * the first. A cell's counters are one change; any other counter is a change of one word. The open
 * slice is not in the list: it is whatever the counters hold beyond the sum of the others. Between
 * two slices that do not touch, the program was idle.
 *
 * A slice is whole before one store links it, and its blocks are used again only once it has been
 * unlinked. So the list is sound at any instant, and a copy is sound if `generation` stood still.
 */
#ifndef ZP_ABI_HISTORY_H
#define ZP_ABI_HISTORY_H

#include "recording.h"

#include <stdbool.h>
#include <stddef.h>

#define ZP_CHANGE_WORDS 6
#define ZP_CHANGE_MOST_BYTES (5 + 1 + 10 * ZP_CHANGE_WORDS)
#define ZP_HISTORY_CHUNK_BLOCKS 63
#define ZP_HISTORY_MOST_SLICES 1024

/* Blocks are numbered from 1 through the chunks, in the order of their list. 0 is none. */
typedef uint32_t zp_history_block_id;

typedef struct {
    zp_history_block_id next;
    uint32_t used_bytes; /* no change is split between blocks */
    uint8_t bytes[248];
} zp_history_block;

typedef struct {
    zp_record record; /* in ZP_LIST_HISTORY_CHUNKS */
    zp_history_block blocks[ZP_HISTORY_CHUNK_BLOCKS];
} zp_history_chunk_record;

typedef struct {
    uint64_t start_ns, end_ns; /* since the start of the run */
    uint64_t cpu_ns;           /* the whole process's */
    int64_t peak_bytes;        /* the largest heap in it */
} zp_slice;

typedef struct {
    zp_slice slice;
    _Atomic zp_history_block_id older;
} zp_slice_head;

typedef struct {
    zp_record record; /* the one of ZP_LIST_HISTORY */
    _Atomic uint64_t generation;
    _Atomic zp_history_block_id newest;
    _Atomic uint32_t is_full;                    /* the open slice will never be closed */
    _Atomic uint64_t open_start_ns, open_end_ns; /* work after its end would have closed it */
    _Atomic int64_t open_peak_bytes; /* its largest heap; only the process knows whose that was */
} zp_history_record;

/* For a heap cell, the word of `bytes_at_peak` is what its live bytes gained between the slice's
 * start and its peak. */
typedef struct {
    uint32_t key; /* the offset in the file, in words */
    union {
        uint64_t words[ZP_CHANGE_WORDS];
        zp_heap_counters heap;
    };
} zp_change;

static inline bool zp_cell_has_blocks(const zp_cell *cell) {
    return cell->kind == ZP_CELL_HEAP || cell->kind == ZP_CELL_HEAP_SAMPLE;
}

static inline int64_t zp_live_bytes_of(const zp_heap_counters *heap) {
    return (int64_t)(heap->allocated.bytes - heap->released.bytes);
}

/* A change is stored as the step from the last key, a byte with a bit for each word that is not 0,
 * and those words. Numbers are varints, and the words are zigzag. */

static inline uint8_t *zp_put_varint(uint8_t *at, uint64_t value) {
    for (; value > 127; value >>= 7) *at++ = (uint8_t)(value | 128);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint64_t zp_take_varint(const uint8_t **at, const uint8_t *end) {
    uint64_t value = 0;
    for (unsigned shift = 0; *at < end && shift < 64; shift += 7) {
        value |= (uint64_t)(**at & 127) << shift;
        if (*(*at)++ < 128) break;
    }
    return value;
}

/* Returns the end of what it wrote, which is at most ZP_CHANGE_MOST_BYTES. */
static inline uint8_t *zp_put_change(uint8_t *at, const zp_change *change, uint32_t last_key) {
    at = zp_put_varint(at, change->key - last_key);
    uint8_t *mask = at++;
    *mask = 0;
    for (unsigned i = 0; i < ZP_CHANGE_WORDS; i++) {
        uint64_t word = change->words[i];
        if (!word) continue;
        *mask |= 1u << i;
        at = zp_put_varint(at, word << 1 ^ -(word >> 63));
    }
    return at;
}

/* `change` holds the last key. It moves on, whatever the bytes are, and never past `end`. */
static inline void zp_take_change(const uint8_t **at, const uint8_t *end, zp_change *change) {
    change->key += (uint32_t)zp_take_varint(at, end);
    unsigned mask = *at < end ? *(*at)++ : 0;
    for (unsigned i = 0; i < ZP_CHANGE_WORDS; i++) {
        uint64_t word = mask >> i & 1 ? zp_take_varint(at, end) : 0;
        change->words[i] = word >> 1 ^ -(word & 1);
    }
}

#endif
