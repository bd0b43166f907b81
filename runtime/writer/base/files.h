/* File names, and opening files whose names come from untrusted data. */
#ifndef ZP_WRITER_FILES_H
#define ZP_WRITER_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "containers/strings.h"
#include "writer/base/pool.h"

static inline uint64_t zp_file_modified_ns(const struct stat *status) {
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

/* All of `path` before its base name, without the last slash unless it is the root. */
char *zp_file_folder(zp_pool *pool, const char *path);

/* `path`, taken from `folder` (which may be NULL) if it is relative, with no "." or ".." steps. */
char *zp_file_resolve(zp_pool *pool, const char *folder, const char *path);

/* Opens a regular file for reading, and never a device or a pipe. Returns -1 and sets errno. */
int zp_file_open(const char *path);

/* Reads exactly `size_bytes`, or fails. */
bool zp_file_read(int fd, uint64_t offset, void *buffer, size_t size_bytes);

#endif
