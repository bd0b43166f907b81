/* Another process's memory, and the binaries in it. Symbols are read from that memory, because the
 * files may be in a container, or may have been replaced by an upgrade. */
#ifndef ZP_WRITER_ATTACH_IMAGE_H
#define ZP_WRITER_ATTACH_IMAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "containers/array.h"

typedef struct {
    uint64_t start, end;
} zp_span;

static inline bool zp_span_holds(zp_span span, uint64_t address) {
    return address >= span.start && address < span.end;
}

typedef struct {
    char *path;
    uint64_t header; /* where the file's start is mapped */
    zp_span code;
    /* It has data too. The agent maps a file once more to read it, and so may the program. */
    bool is_loaded;
} zp_image_binary;

typedef struct {
    int memory_fd;
    ZP_ARRAY(zp_image_binary) binaries; /* by address */
    zp_span first_stack, vdso;
    char *recording; /* the path of one that it has mapped, or NULL */
} zp_image;

/* Reads the mappings afresh, through any living thread. It leaves `memory_fd` alone. */
bool zp_image_survey(zp_image *image, pid_t tid);
void zp_image_forget(zp_image *image);

bool zp_image_read(const zp_image *image, uint64_t address, void *buffer, size_t size_bytes);
bool zp_image_write(const zp_image *image, uint64_t address, const void *bytes, size_t size_bytes);

/* The first to be loaded of those whose base names start like this, or NULL. */
const zp_image_binary *zp_image_binary_named(const zp_image *image, const char *prefix);

/* Where the binary's own definition is; all zero if it has none. */
zp_span zp_image_symbol(const zp_image *image, const zp_image_binary *binary, const char *name);

/* The address of these bytes in `span`, or 0. */
uint64_t zp_image_find_code(const zp_image *image, zp_span span, const void *bytes,
                            size_t size_bytes);

/* How far a thread-local variable of the binary is from each thread's pointer, or 0. */
int64_t zp_image_thread_variable(const zp_image *image, const zp_image_binary *binary,
                                 const char *name);

#endif
