#include "features/history/log.h"

#include "base/memory.h"
#include "core/record/recording.h"

#include <stdatomic.h>
#include <string.h>

/* Slices are merged until they fit in half of this, which leaves room for a draft and a merge. */
#define MOST_BYTES ((size_t)60 << 20)
#define MOST_CHUNKS (MOST_BYTES / sizeof(zp_history_chunk_record))
/* Of the room for all records. */
#define MOST_SHARE_DIVISOR 2
/* Slices of the last minute grow past a second only if nothing else can be merged. */
#define RECENT_NS (61 * ZP_NS_PER_S)
#define RECENT_SLICE_NS ZP_NS_PER_S
#define LAST_RESORT 1e12

typedef struct {
    zp_slice slice;
    zp_history_block_id first;
    uint32_t block_count;
} kept_slice;

/* The program may scribble on the file, so every id and length that is read from it is bounded. */
static struct {
    zp_history_record *record;
    uint32_t chunk_limit, block_count, kept_block_count, slice_count;
    zp_history_block_id spare;
    kept_slice slices[ZP_HISTORY_MOST_SLICES + 1]; /* oldest first */
    zp_history_chunk_record *chunks[MOST_CHUNKS];
} * kept;

bool zp_log_start(void) {
    kept = zp_memory_map(sizeof *kept, ZP_WIPED_ON_FORK);
    return kept != NULL;
}

void zp_log_open(zp_history_record *record) {
    size_t room_bytes = zp_recording.timeline_start - zp_offset_of(record);
    kept->record = record;
    kept->chunk_limit = (uint32_t)zp_smaller(MOST_CHUNKS, room_bytes / MOST_SHARE_DIVISOR /
                                                              sizeof(zp_history_chunk_record));
}

/* Call only once there is a block. */
static zp_history_block *block_of(zp_history_block_id id) {
    uint32_t index = id - 1 < kept->block_count ? id - 1 : 0;
    return &kept->chunks[index / ZP_HISTORY_CHUNK_BLOCKS]->blocks[index % ZP_HISTORY_CHUNK_BLOCKS];
}

static zp_slice_head *head_of(zp_history_block_id first) {
    return (zp_slice_head *)block_of(first)->bytes;
}

static zp_history_block_id take_block(void) {
    zp_history_block_id id = kept->spare;
    if (id) {
        kept->spare = block_of(id)->next;
        return id;
    }
    uint32_t index = kept->block_count / ZP_HISTORY_CHUNK_BLOCKS;
    if (kept->block_count % ZP_HISTORY_CHUNK_BLOCKS == 0) {
        zp_history_chunk_record *chunk =
            index < kept->chunk_limit ? zp_record_new(sizeof *chunk) : NULL;
        if (!chunk) return 0;
        zp_record_publish(ZP_LIST_HISTORY_CHUNKS, &chunk->record);
        kept->chunks[index] = chunk;
    }
    return ++kept->block_count;
}

static void give_back(zp_history_block_id id, uint32_t count) {
    while (count--) {
        zp_history_block *block = block_of(id);
        zp_history_block_id next = block->next;
        block->next = kept->spare;
        kept->spare = id;
        id = next;
    }
}

static bool extend(zp_slice_draft *draft) {
    zp_history_block_id id = draft->has_failed ? 0 : take_block();
    draft->has_failed = !id;
    if (!id) return false;
    *(draft->last ? &draft->last->next : &draft->first) = id;
    draft->last = block_of(id);
    draft->last->next = 0;
    draft->last->used_bytes = draft->block_count++ ? 0 : sizeof(zp_slice_head);
    return true;
}

void zp_draft_add(zp_slice_draft *draft, const zp_change *change) {
    uint8_t bytes[ZP_CHANGE_MOST_BYTES];
    size_t size_bytes = (size_t)(zp_put_change(bytes, change, draft->last_key) - bytes);
    bool fits = draft->last && draft->last->used_bytes + size_bytes <= sizeof draft->last->bytes;
    if (!fits && !extend(draft)) return;
    memcpy(draft->last->bytes + draft->last->used_bytes, bytes, size_bytes);
    draft->last->used_bytes += size_bytes;
    draft->last_key = change->key;
    draft->change_count++;
}

/* Puts the draft in the place of `count` slices from `index` on. */
static bool replace(uint32_t index, uint32_t count, const zp_slice_draft *draft, zp_slice slice) {
    if (draft->has_failed) {
        give_back(draft->first, draft->block_count);
        return false;
    }
    kept_slice *place = &kept->slices[index], *later = place + count;
    uint32_t later_count = kept->slice_count - index - count;
    head_of(draft->first)->slice = slice;
    head_of(draft->first)->older = index ? place[-1].first : 0;
    kept->record->generation++;
    *(later_count ? &head_of(later->first)->older : &kept->record->newest) = draft->first;
    kept->record->generation++;
    atomic_thread_fence(memory_order_release); /* a reader that sees a block reused sees that too */

    for (const kept_slice *old = place; old < later; old++) {
        give_back(old->first, old->block_count);
        kept->kept_block_count -= old->block_count;
    }
    *place = (kept_slice){slice, draft->first, draft->block_count};
    for (uint32_t i = 0; i < later_count; i++) place[1 + i] = later[i];
    kept->slice_count = index + 1 + later_count;
    kept->kept_block_count += draft->block_count;
    return true;
}

typedef struct {
    const uint8_t *at, *end;
    zp_history_block_id next;
    uint32_t blocks_left;
    zp_change change; /* its key is UINT32_MAX after the last */
} slice_reader;

static void enter_next_block(slice_reader *reader) {
    const zp_history_block *block = block_of(reader->next);
    reader->at = block->bytes;
    reader->end = block->bytes + zp_smaller(block->used_bytes, sizeof block->bytes);
    reader->next = block->next;
    reader->blocks_left--;
}

static void advance(slice_reader *reader) {
    while (reader->at >= reader->end && reader->blocks_left) enter_next_block(reader);
    if (reader->at < reader->end)
        zp_take_change(&reader->at, reader->end, &reader->change);
    else
        reader->change.key = UINT32_MAX;
}

static slice_reader read_slice(const kept_slice *slice) {
    slice_reader reader = {.next = slice->first, .blocks_left = slice->block_count};
    enter_next_block(&reader);
    reader.at += sizeof(zp_slice_head);
    advance(&reader);
    return reader;
}

static zp_change take_change_of(slice_reader *reader, uint32_t key) {
    if (reader->change.key != key) return (zp_change){.key = key};
    zp_change change = reader->change;
    advance(reader);
    return change;
}

static bool is_key_of_heap_cell(uint32_t key) {
    size_t id = (key * sizeof(uint64_t) - zp_offset_of(zp_recording.cells)) / sizeof(zp_cell);
    return id < zp_table_count(ZP_TABLE_CELLS) && zp_cell_has_blocks(&zp_recording.cells[id]);
}

static bool merge_with_next(uint32_t index) {
    zp_slice both = kept->slices[index].slice, second = kept->slices[index + 1].slice;
    bool peaks_later = second.peak_bytes > both.peak_bytes;
    both.end_ns = second.end_ns;
    both.cpu_ns += second.cpu_ns;
    if (peaks_later) both.peak_bytes = second.peak_bytes;

    slice_reader older = read_slice(&kept->slices[index]);
    slice_reader newer = read_slice(&kept->slices[index + 1]);
    zp_slice_draft draft = {0};
    extend(&draft);
    for (uint32_t key; (key = zp_smaller(older.change.key, newer.change.key)) != UINT32_MAX;) {
        zp_change sum = take_change_of(&older, key), more = take_change_of(&newer, key);
        if (is_key_of_heap_cell(key)) {
            if (peaks_later)
                sum.heap.bytes_at_peak = zp_live_bytes_of(&sum.heap);
            else
                more.heap.bytes_at_peak = 0;
        }
        for (unsigned i = 0; i < ZP_CHANGE_WORDS; i++) sum.words[i] += more.words[i];
        zp_draft_add(&draft, &sum);
    }
    return replace(index, 2, &draft, both);
}

static uint32_t shortest_pair_for_its_age(void) {
    uint64_t now_ns = kept->slices[kept->slice_count - 1].slice.end_ns;
    uint32_t best = 0;
    double least = 0;
    for (uint32_t i = 0; i + 1 < kept->slice_count; i++) {
        uint64_t end_ns = kept->slices[i + 1].slice.end_ns, age_ns = now_ns - end_ns;
        uint64_t span_ns = end_ns - kept->slices[i].slice.start_ns;
        double coarseness = (double)span_ns / (double)(age_ns + RECENT_SLICE_NS);
        if (age_ns < RECENT_NS && span_ns > RECENT_SLICE_NS) coarseness += LAST_RESORT;
        if (i == 0 || coarseness < least) {
            least = coarseness;
            best = i;
        }
    }
    return best;
}

static bool is_crowded(void) {
    return kept->slice_count >= ZP_HISTORY_MOST_SLICES ||
           kept->kept_block_count > kept->chunk_limit * ZP_HISTORY_CHUNK_BLOCKS / 2;
}

bool zp_log_append(zp_slice_draft *draft, zp_slice slice) {
    if (!draft->block_count) return !draft->has_failed;
    draft->has_failed |= kept->slice_count == ZP_HISTORY_MOST_SLICES;
    if (!replace(kept->slice_count, 0, draft, slice)) return false;
    while (kept->slice_count > 1 && is_crowded() && merge_with_next(shortest_pair_for_its_age()))
        continue;
    return true;
}
