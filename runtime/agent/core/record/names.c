#include "core/record/names.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>

#define BUCKET_COUNT 4096

static struct {
    _Atomic uint16_t buckets[BUCKET_COUNT];
    uint16_t next[ZP_NAME_LIMIT];
} * chains;

bool zp_name_table_start(void) {
    chains = zp_memory_map(sizeof *chains, ZP_WIPED_ON_FORK);
    return chains != NULL;
}

static zp_name_record *new_text(const char *chars, size_t length) {
    zp_name_record *record = zp_record_new(sizeof *record + length + 1);
    if (record) memcpy(record->text, chars, length);
    return record;
}

static _Atomic uint16_t *bucket_of(const char *chars, size_t length) {
    uint64_t digest = zp_text_digest(chars, length);
    return &chains->buckets[(digest >> 32) % BUCKET_COUNT];
}

uint32_t zp_name_find(const char *chars, size_t length) {
    for (uint32_t id = *bucket_of(chars, length); id; id = chains->next[id]) {
        const zp_name_record *known = zp_at_offset(zp_recording.names[id]);
        if (known->record.size_bytes == sizeof *known + length + 1 &&
            memcmp(known->text, chars, length) == 0)
            return id;
    }
    return 0;
}

uint32_t zp_name_intern(const char *chars, size_t length) {
    uint32_t id = zp_name_find(chars, length);
    if (id) return id;
    _Atomic uint16_t *bucket = bucket_of(chars, length);
    id = zp_table_take(ZP_TABLE_NAMES, 1);
    zp_name_record *record = id == ZP_NO_ENTRY ? NULL : new_text(chars, length);
    if (!record) return 0;
    atomic_thread_fence(memory_order_release); /* a reader that sees the offset sees the text */
    zp_recording.names[id] = zp_offset_of(record);
    chains->next[id] = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &chains->next[id], (uint16_t)id)) continue;
    return id;
}

void zp_record_note(const char *warning) {
    zp_name_record *record = new_text(warning, strlen(warning));
    if (record) zp_record_publish(ZP_LIST_NOTES, &record->record);
}

void zp_thread_note_name(const zp_thread *thread) {
    if (thread->entry == ZP_THREADS_LISTED) return;
    char *name = zp_recording.threads[thread->entry].name;
    if (thread == zp_self) {
        zp_syscall(SYS_prctl, PR_GET_NAME, name);
        return;
    }
    char line[sizeof zp_recording.threads->name];
    size_t length = zp_read_task_file(thread->tid, "comm", line, sizeof line);
    if (!length) return;
    zp_text text = zp_text_in(name, sizeof line);
    zp_text_add_part(&text, line, length - 1);
}
