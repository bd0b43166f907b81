/* Opens a snapshot's file, checks its size against its header, and reads it from start to end. */
#ifndef ZP_WRITER_SNAPSHOT_FILE_H
#define ZP_WRITER_SNAPSHOT_FILE_H

#include <stdio.h>

#include "abi/snapshot.h"
#include "writer/recording/reader.h"

typedef struct {
    FILE *stream; /* at the first block */
    zp_snapshot_header header;
    zp_snapshot_root *roots;
} zp_snapshot_file;

typedef enum {
    ZP_SNAPSHOT_OPENED,
    ZP_SNAPSHOT_IN_PROGRESS,
    ZP_SNAPSHOT_FAILED, /* the header's outcome says why */
    ZP_SNAPSHOT_MISSING,
    ZP_SNAPSHOT_DAMAGED,
} zp_snapshot_access;

/* With `waits`, it waits for the scan to end. Close the file whatever the result. */
zp_snapshot_access zp_snapshot_open(zp_snapshot_file *file, zp_recording *recording, uint32_t uid,
                                    bool waits);
void zp_snapshot_close(zp_snapshot_file *file);

#endif
