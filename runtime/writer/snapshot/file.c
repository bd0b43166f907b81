#include "writer/snapshot/file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "writer/base/files.h"

enum { PLACE_COUNT = 2 };

/* Returns the file's descriptor and `*path` (for free), or -1. It must be this recording's. */
static int open_own_file(const zp_recording *recording, uint32_t uid, char **path) {
    for (int place = 0; place < PLACE_COUNT; place++) {
        *path = zp_format("%s%s.%u" ZP_SNAPSHOT_SUFFIX, place ? ZP_SNAPSHOT_SPARE_FOLDER "/" : "",
                          place ? zp_base_name(recording->path) : recording->path, uid);
        int fd = zp_file_open(*path);
        zp_snapshot_header header;
        if (fd >= 0 && zp_file_read(fd, 0, &header, sizeof header) &&
            memcmp(header.magic, ZP_SNAPSHOT_MAGIC, sizeof header.magic) == 0 &&
            header.start_unix_ns == recording->header.start_unix_ns)
            return fd;
        if (fd >= 0) close(fd);
        free(*path);
    }
    *path = NULL;
    return -1;
}

static bool read_roots(zp_snapshot_file *file, int fd) {
    const zp_snapshot_header *header = &file->header;
    if (header->block_count > ZP_SNAPSHOT_COUNT_LIMIT ||
        header->pointer_count > ZP_SNAPSHOT_COUNT_LIMIT ||
        header->root_count > ZP_SNAPSHOT_COUNT_LIMIT / 2)
        return false;
    uint64_t start = sizeof *header + header->block_count * sizeof(zp_snapshot_block) +
                     header->pointer_count * sizeof(zp_snapshot_pointer);
    uint64_t size_bytes = header->root_count * sizeof *file->roots;
    struct stat status;
    if (fstat(fd, &status) != 0 || (uint64_t)status.st_size != start + size_bytes) return false;
    file->roots = zp_allocate(header->root_count, sizeof *file->roots);
    return zp_file_read(fd, start, file->roots, size_bytes);
}

zp_snapshot_access zp_snapshot_open(zp_snapshot_file *file, zp_recording *recording, uint32_t uid,
                                    bool waits) {
    *file = (zp_snapshot_file){0};
    char *path = NULL;
    int fd = open_own_file(recording, uid, &path);
    free(path);
    if (fd < 0) return ZP_SNAPSHOT_MISSING;
    file->stream = fdopen(fd, "rb");
    if (!file->stream) {
        close(fd);
        return ZP_SNAPSHOT_MISSING;
    }
    while (flock(fd, waits ? LOCK_SH : LOCK_SH | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK) return ZP_SNAPSHOT_IN_PROGRESS;
        if (errno != EINTR) break;
    }
    if (fread(&file->header, sizeof file->header, 1, file->stream) != 1) return ZP_SNAPSHOT_DAMAGED;
    if (file->header.outcome.fault) return ZP_SNAPSHOT_FAILED;
    return read_roots(file, fd) ? ZP_SNAPSHOT_OPENED : ZP_SNAPSHOT_DAMAGED;
}

void zp_snapshot_close(zp_snapshot_file *file) {
    if (file->stream) (void)fclose(file->stream);
    free(file->roots);
}

static void remove_snapshots(zp_recording *recording) {
    zp_records records =
        zp_recording_records(recording, ZP_LIST_SNAPSHOTS, sizeof(zp_snapshot_record));
    for (size_t i = 0; i < records.count; i++) {
        char *path = NULL;
        int fd =
            open_own_file(recording, ((const zp_snapshot_record *)records.items[i])->uid, &path);
        if (fd < 0) continue;
        unlink(path);
        close(fd);
        free(path);
    }
    free((void *)records.items);
}

void zp_recording_remove(const char *path) {
    zp_recording recording;
    ecoprof_error ignored;
    if (zp_recording_open(&recording, path, &ignored)) {
        remove_snapshots(&recording);
        zp_recording_close(&recording);
    }
    unlink(path);
}
