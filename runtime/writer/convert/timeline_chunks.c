#include "writer/convert/timeline_chunks.h"

#include "writer/base/files.h"

static int compare_chunks(const void *left, const void *right) {
    const zp_chunk *a = *(const zp_chunk *const *)left, *b = *(const zp_chunk *const *)right;
    uint64_t first = (uint64_t)a->thread << 32 | a->ordinal;
    uint64_t second = (uint64_t)b->thread << 32 | b->ordinal;
    return (first > second) - (first < second);
}

/* For a running process. One read takes its bytes in any order, so what the count stands for is
 * read again after it. Returns false if the chunk has been used again meanwhile. */
static bool settle(const zp_recording *recording, zp_offset offset, zp_chunk *copy) {
    const size_t head_bytes = offsetof(zp_chunk, first_seq);
    zp_chunk now;
    return zp_file_read(recording->fd, offset + head_bytes, (char *)copy + head_bytes,
                        sizeof *copy - head_bytes) &&
           zp_file_read(recording->fd, offset, &now, head_bytes) &&
           now.word_count >= copy->word_count && now.thread == copy->thread &&
           now.ordinal == copy->ordinal;
}

zp_chunks zp_chunks_read(zp_recording *recording, const zp_timeline_record *timeline) {
    uint64_t count = timeline->chunk_count, offset = timeline->chunks;
    bool fits = count <= ZP_TRACE_MOST_BYTES / sizeof(zp_chunk) &&
                offset <= recording->file_bytes &&
                count * sizeof(zp_chunk) <= recording->file_bytes - offset;
    zp_chunks chunks = {.copies = zp_allocate(fits ? count + 1 : 1, sizeof(zp_chunk))};
    if (!fits || !zp_file_read(recording->fd, offset, chunks.copies, count * sizeof(zp_chunk))) {
        recording->damage_count++;
        return chunks;
    }
    for (zp_chunk *chunk = chunks.copies; count--; chunk++, offset += sizeof *chunk) {
        if (chunk->word_count > ZP_CHUNK_WORDS)
            recording->damage_count++;
        else if (chunk->word_count && (!recording->is_locked || settle(recording, offset, chunk)))
            ZP_PUSH(&chunks.in_order, chunk);
    }
    if (chunks.in_order.count)
        qsort((void *)chunks.in_order.items, chunks.in_order.count, sizeof(void *), compare_chunks);
    return chunks;
}

void zp_chunks_free(zp_chunks *chunks) {
    free(chunks->copies);
    free((void *)chunks->in_order.items);
}

static uint32_t next_word(zp_entries *entries) {
    return entries->at < entries->end ? *entries->at++ : 0;
}

static uint64_t next_value(zp_entries *entries) {
    uint64_t low = next_word(entries);
    return (uint64_t)next_word(entries) << 32 | low;
}

bool zp_entries_next(zp_entries *entries) {
    do {
        while (entries->at == entries->end) {
            if (entries->next_chunk == entries->end_chunk) return false;
            const zp_chunk *chunk = *entries->next_chunk++;
            entries->at = chunk->words;
            entries->end = chunk->words + chunk->word_count;
            entries->ticks = chunk->start_ticks;
        }
        uint32_t head = next_word(entries);
        zp_entry_type type = entries->type = head % (1u << ZP_ENTRY_TYPE_BITS);
        entries->label = head >> ZP_ENTRY_TYPE_BITS;
        entries->value = (int32_t)head >> ZP_ENTRY_TYPE_BITS;
        if (entries->has_timestamps && type <= ZP_ENTRY_FLOW_IN)
            entries->ticks += next_word(entries);
        if (type == ZP_ENTRY_FLOW_OUT || type == ZP_ENTRY_FLOW_IN)
            entries->value = (int64_t)next_value(entries);
        if (type == ZP_ENTRY_CLOCK) entries->ticks = next_value(entries);
    } while (entries->type == ZP_ENTRY_CLOCK);
    return true;
}
