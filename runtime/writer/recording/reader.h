/* Reads a recording by copying the parts that are in use. It never maps the file, so one that is
 * cut, sparse on a full disk or being written cannot fault, and a copy cannot change once checked.
 * The structure is checked here; what an entry refers to is checked by whoever follows it. */
#ifndef ZP_WRITER_READER_H
#define ZP_WRITER_READER_H

#include "abi/recording.h"
#include "writer/base/pool.h"
#include "zprof_writer.h"

/* Far above what the agent ever records. */
#define ZP_RECORDING_MAX_TABLE_BYTES (UINT64_C(1) << 31)
#define ZP_RECORDING_MAX_LIST_BYTES (UINT64_C(1) << 30)

typedef struct {
    zp_recording_header header; /* its texts end with NUL */
    const char *path;
    int fd;
    uint64_t file_bytes;
    uid_t owner;
    bool is_locked;      /* its process still records into it */
    size_t damage_count; /* entries found to be impossible, here or by a user of the tables */
    zp_pool pool;

    /* Filled by zp_recording_load. */
    zp_cell *cells;
    zp_path *paths;
    zp_thread_entry *threads;
    zp_offset *names;
    size_t cell_count, path_count, thread_count, name_count;
} zp_recording;

/* Reads the header alone. `path` must outlive it. On failure there is nothing to close. */
bool zp_recording_open(zp_recording *recording, const char *path, ecoprof_error *error);
bool zp_recording_load(zp_recording *recording, ecoprof_error *error);
void zp_recording_close(zp_recording *recording);

/* Whether a process holds the lock of the recording that is open as `fd`. */
bool zp_recording_is_locked(int fd);

typedef ZP_ARRAY(const zp_record *) zp_records;

/* Copies of a list's records, oldest first, each at least `least_bytes` long and followed by a NUL.
 * They last until the recording is closed, but the caller frees the array. */
zp_records zp_recording_records(zp_recording *recording, zp_list list, size_t least_bytes);

/* Where in the file a record of that array is. */
zp_offset zp_offset_of_record(const zp_recording *recording, zp_list list, zp_records records,
                              size_t index);

/* A new copy of an entry of the names table; NULL for name 0 or an impossible one. */
const char *zp_recording_name(zp_recording *recording, uint32_t name);

#endif
