#include "writer/recording/history.h"

#include "writer/base/files.h"

#define MOST_ATTEMPTS 50
#define MOST_IN_ALL (UINT64_C(1) << 59)

typedef struct {
    zp_history_log *log;
    zp_records chunks;
    size_t blocks_left; /* no block is in two slices, so this ends any cycle */
    uint64_t magnitude;
} log_reader;

static const zp_history_block *take_block(log_reader *self, zp_history_block_id id) {
    size_t chunk = (id - 1) / ZP_HISTORY_CHUNK_BLOCKS;
    if (chunk >= self->chunks.count || !self->blocks_left--) return NULL;
    const zp_history_block *block = &((const zp_history_chunk_record *)self->chunks.items[chunk])
                                         ->blocks[(id - 1) % ZP_HISTORY_CHUNK_BLOCKS];
    return block->used_bytes <= sizeof block->bytes ? block : NULL;
}

/* Slices come newest first, and are numbered that way for now. */
static bool index_changes(log_reader *self, const uint8_t *at, const uint8_t *end,
                          zp_change *change) {
    zp_history_log *log = self->log;
    while (at < end) {
        const uint8_t *start = at;
        zp_take_change(&at, end, change);
        for (unsigned i = 0; i < ZP_CHANGE_WORDS; i++) {
            uint64_t word = change->words[i];
            self->magnitude += word >> 63 ? -word : word;
            if (self->magnitude >= MOST_IN_ALL) return false;
        }
        uint32_t *first = zp_map_at(&log->first_changes, change->key);
        ZP_PUSH(&log->changes, ((zp_stored_change){start, *first, (uint16_t)log->slices.count,
                                                   (uint16_t)(at - start)}));
        *first = (uint32_t)log->changes.count;
    }
    return true;
}

static bool read_slices(log_reader *self) {
    zp_history_log *log = self->log;
    for (zp_history_block_id id = log->state.newest; id;) {
        const zp_history_block *block = take_block(self, id);
        if (!block || log->slices.count == ZP_HISTORY_MOST_SLICES) return false;
        const zp_slice_head *head = (const zp_slice_head *)block->bytes;
        uint64_t latest_ns =
            log->slices.count ? log->slices.items[log->slices.count - 1].start_ns : MOST_IN_ALL;
        if (head->slice.start_ns > head->slice.end_ns || head->slice.end_ns > latest_ns ||
            head->slice.cpu_ns >= MOST_IN_ALL)
            return false;
        zp_change change = {0};
        for (const uint8_t *start = block->bytes + sizeof *head;; start = block->bytes) {
            if (!index_changes(self, start, block->bytes + block->used_bytes, &change))
                return false;
            if (!block->next) break;
            block = take_block(self, block->next);
            if (!block) return false;
        }
        ZP_PUSH(&log->slices, head->slice);
        id = head->older;
    }
    for (size_t low = 0, high = log->slices.count; low + 1 < high; low++, high--) {
        zp_slice newer = log->slices.items[low];
        log->slices.items[low] = log->slices.items[high - 1];
        log->slices.items[high - 1] = newer;
    }
    return true;
}

/* Returns false if the agent changed the log meanwhile, or it cannot be read. */
static bool copy_log(const zp_recording *recording, log_reader *self) {
    zp_recording copied = *recording;
    copied.pool = (zp_pool){0};
    zp_history_record *state = &self->log->state, after;
    zp_offset at = recording->header.lists[ZP_LIST_HISTORY];
    bool is_read = zp_file_read(copied.fd, at, state, sizeof *state) &&
                   zp_file_read(copied.fd, offsetof(zp_recording_header, lists),
                                (void *)copied.header.lists, sizeof copied.header.lists);
    if (is_read)
        self->chunks =
            zp_recording_records(&copied, ZP_LIST_HISTORY_CHUNKS, sizeof(zp_history_chunk_record));
    self->log->pool = copied.pool;
    self->blocks_left = self->chunks.count * ZP_HISTORY_CHUNK_BLOCKS;
    return is_read && zp_file_read(copied.fd, at, &after, sizeof after) &&
           after.generation == state->generation;
}

zp_history_log zp_history_log_read(zp_recording *recording) {
    zp_history_log log = {0};
    if (!recording->header.lists[ZP_LIST_HISTORY]) return log;
    bool is_copied = false;
    for (int attempt = 0; attempt < MOST_ATTEMPTS && !is_copied; attempt++) {
        log_reader self = {.log = &log};
        is_copied = copy_log(recording, &self);
        log.is_known = is_copied && read_slices(&self);
        free((void *)self.chunks.items);
        if (!log.is_known) zp_history_log_free(&log);
    }
    recording->damage_count += is_copied && !log.is_known;
    return log;
}

void zp_history_log_free(zp_history_log *log) {
    free(log->slices.items);
    free(log->changes.items);
    zp_map_free(&log->first_changes);
    zp_pool_free(&log->pool);
    *log = (zp_history_log){0};
}

zp_past zp_past_of(const zp_history_log *log, zp_offset counter) {
    return (zp_past){log, .next = zp_map_get(&log->first_changes, counter / sizeof(uint64_t))};
}

bool zp_past_next(zp_past *past) {
    if (!past->next) return false;
    const zp_stored_change *stored = &past->log->changes.items[past->next - 1];
    const uint8_t *at = stored->at;
    zp_take_change(&at, at + stored->size_bytes, &past->change);
    past->slice = (uint32_t)past->log->slices.count - 1 - stored->slice;
    past->next = stored->later;
    return true;
}
