/* Bounded copies of a recording's header, tables and records. */
#include "writer/recording/reader.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#include "containers/map.h"
#include "writer/base/files.h"

static bool refuse(ecoprof_error *error, ecoprof_status status, const char *path,
                   const char *reason) {
    ecoprof_fail(error, "%s %s", path, reason);
    error->status = status;
    return false;
}

static bool refuse_cut(const zp_recording *recording, ecoprof_error *error) {
    return refuse(error, ECOPROF_CUT, recording->path,
                  "is a recording that is cut short or damaged; run the program again");
}

static bool read_header(zp_recording *recording, ecoprof_error *error) {
    zp_recording_header *header = &recording->header;
    if (!zp_file_read(recording->fd, 0, header, offsetof(zp_recording_header, flags)) ||
        memcmp(header->magic, ZP_RECORDING_MAGIC, sizeof header->magic) != 0)
        return refuse(error, ECOPROF_FOREIGN, recording->path,
                      "is not a zprof recording; those are named like app.ecoprof.1234.rec");
    if (header->version != ZP_RECORDING_VERSION)
        return refuse(error, ECOPROF_NEWER, recording->path,
                      "was recorded by another version of zprof; finish it with that version");
    if (!zp_file_read(recording->fd, 0, header, sizeof *header))
        return refuse_cut(recording, error);
    header->program[sizeof header->program - 1] = '\0';
    header->output[sizeof header->output - 1] = '\0';
    header->directory[sizeof header->directory - 1] = '\0';
    return true;
}

bool zp_recording_is_locked(int fd) {
    if (flock(fd, LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
    flock(fd, LOCK_UN);
    return false;
}

bool zp_recording_open(zp_recording *recording, const char *path, ecoprof_error *error) {
    *recording = (zp_recording){.path = path, .fd = zp_file_open(path)};
    struct stat status;
    if (recording->fd < 0 || fstat(recording->fd, &status) != 0) {
        int cause = errno;
        ecoprof_fail(error, "cannot read the recording %s: %s; %s", path,
                     cause == EINVAL ? "it is not a regular file" : strerror(cause),
                     cause == EACCES ? "try as the user who ran the program" : "check its name");
        if (cause == ENOENT) error->status = ECOPROF_MISSING;
    } else if (read_header(recording, error)) {
        recording->file_bytes = (uint64_t)status.st_size;
        recording->owner = status.st_uid;
        /* Only a recording with a header is tried, so this cannot get in the agent's way. A process
         * that ends meanwhile says how before its lock is free, hence the second read. */
        recording->is_locked = zp_recording_is_locked(recording->fd);
        if (read_header(recording, error)) {
            recording->is_locked &= recording->header.ending != ZP_ENDING_DETACHED;
            return true;
        }
    }
    zp_recording_close(recording);
    return false;
}

void zp_recording_close(zp_recording *recording) {
    if (recording->fd >= 0) close(recording->fd);
    zp_pool_free(&recording->pool);
}

static bool is_in_file(const zp_recording *recording, uint64_t offset, uint64_t size_bytes) {
    return offset >= sizeof recording->header && offset <= recording->file_bytes &&
           size_bytes <= recording->file_bytes - offset;
}

/* The count is read afresh, so the copy has every entry that earlier copies refer to. */
static void *copy_table(zp_recording *recording, zp_table *table, size_t entry_bytes,
                        size_t *count) {
    uint64_t table_at = (uint64_t)((char *)table - (char *)&recording->header);
    if (!zp_file_read(recording->fd, table_at, table, sizeof *table)) return NULL;
    *count = table->count < table->capacity ? table->count : table->capacity;
    uint64_t size_bytes = *count * entry_bytes;
    if (size_bytes > ZP_RECORDING_MAX_TABLE_BYTES ||
        (size_bytes && !is_in_file(recording, table->offset, size_bytes)))
        return NULL;
    void *entries = zp_pool_zeroed(&recording->pool, size_bytes + 1);
    return zp_file_read(recording->fd, table->offset, entries, size_bytes) ? entries : NULL;
}

bool zp_recording_load(zp_recording *recording, ecoprof_error *error) {
    zp_recording_header *header = &recording->header;
    recording->cells =
        copy_table(recording, &header->cells, sizeof(zp_cell), &recording->cell_count);
    recording->paths =
        copy_table(recording, &header->paths, sizeof(zp_path), &recording->path_count);
    recording->threads =
        copy_table(recording, &header->threads, sizeof(zp_thread_entry), &recording->thread_count);
    recording->names =
        copy_table(recording, &header->names, sizeof(zp_offset), &recording->name_count);
    if (recording->thread_count > UINT16_MAX) recording->thread_count = UINT16_MAX;
    bool has_lists = zp_file_read(recording->fd, offsetof(zp_recording_header, lists),
                                  (void *)header->lists, sizeof header->lists);
    if (has_lists && recording->cells && recording->paths && recording->threads && recording->names)
        return true;
    return refuse_cut(recording, error);
}

static const zp_record *copy_record(zp_recording *recording, zp_offset offset, size_t least_bytes,
                                    uint64_t most_bytes) {
    zp_record head;
    if (is_in_file(recording, offset, sizeof head) &&
        zp_file_read(recording->fd, offset, &head, sizeof head) && head.size_bytes >= least_bytes &&
        head.size_bytes <= most_bytes && is_in_file(recording, offset, head.size_bytes)) {
        zp_record *record = zp_pool_zeroed(&recording->pool, head.size_bytes + 1);
        if (zp_file_read(recording->fd, offset, record, head.size_bytes)) {
            *record = head;
            return record;
        }
    }
    recording->damage_count++;
    return NULL;
}

zp_records zp_recording_records(zp_recording *recording, zp_list list, size_t least_bytes) {
    zp_records records = {0};
    zp_map seen = {0};
    /* Records do not overlap, so together they fit in the file. */
    uint64_t room_bytes = recording->file_bytes < ZP_RECORDING_MAX_LIST_BYTES
                              ? recording->file_bytes
                              : ZP_RECORDING_MAX_LIST_BYTES;
    for (zp_offset at = recording->header.lists[list]; at;) {
        bool is_cycle = (*zp_map_at(&seen, at))++ > 0;
        const zp_record *record =
            copy_record(recording, at, least_bytes, is_cycle ? 0 : room_bytes);
        if (!record) break;
        ZP_PUSH(&records, record);
        room_bytes -= record->size_bytes;
        at = record->next;
    }
    zp_map_free(&seen);
    for (size_t i = 0; i < records.count / 2; i++) {
        const zp_record *newer = records.items[i];
        records.items[i] = records.items[records.count - 1 - i];
        records.items[records.count - 1 - i] = newer;
    }
    return records;
}

zp_offset zp_offset_of_record(const zp_recording *recording, zp_list list, zp_records records,
                              size_t index) {
    return index + 1 < records.count ? records.items[index + 1]->next
                                     : recording->header.lists[list];
}

const char *zp_recording_name(zp_recording *recording, uint32_t name) {
    if (!name) return NULL;
    zp_offset offset = name < recording->name_count ? recording->names[name] : 0;
    const zp_record *record =
        copy_record(recording, offset, sizeof(zp_name_record), ECOPROF_MAX_STRING_BYTES);
    return record ? ((const zp_name_record *)record)->text : NULL;
}
