/* This process's recording: the file, and room in it. Pages are reserved before they are handed
 * out, since a write to one that the disk cannot hold would be a SIGBUS. All is signal-safe and
 * free of locks. */
#ifndef ZP_AGENT_RECORDING_H
#define ZP_AGENT_RECORDING_H

#include "abi/recording.h"
#include "base/system.h"

#include <limits.h>

#define ZP_PATH_LIMIT (1u << 20)
#define ZP_CELL_ID_BITS 21
#define ZP_CELL_LIMIT (1u << ZP_CELL_ID_BITS)
#define ZP_NAME_LIMIT (1u << 16)
#define ZP_NO_ENTRY UINT32_MAX

/* The agent trusts only these private copies of the layout, and never the header's. */
typedef struct {
    zp_recording_header *header;
    zp_cell *cells;
    zp_path *paths;
    zp_thread_entry *threads;
    zp_offset *names;
    size_t size_bytes;
    zp_offset timeline_start; /* from there on the file is the timeline's */
    char path[PATH_MAX];
} zp_recording_file;

ZP_INTERNAL zp_recording_file zp_recording;

typedef enum { ZP_TABLE_NAMES, ZP_TABLE_PATHS, ZP_TABLE_CELLS, ZP_TABLE_COUNT } zp_table_id;

/* Creates the file for `output`, with the header filled but for the magic. Returns 0 or -errno. */
long zp_recording_create(const char *output, uint32_t pid, size_t timeline_bytes);

/* Makes whole pages of the file safe to write. Returns 0 or -errno. */
long zp_recording_reserve(size_t start, size_t end);

/* Makes the file recognisable to readers. */
void zp_recording_publish(void);

/* In a child: lets go of the parent's file. Scratch memory takes its place, because frames that
 * were live at the fork may still hold pointers into it. */
void zp_recording_disown(void);

/* Gives back that scratch memory, when nothing can point into it any more. */
void zp_recording_unmap(void);

/* Returns the index of the first of `count` new entries, or ZP_NO_ENTRY if there is no room. */
uint32_t zp_table_take(zp_table_id table, uint32_t count);

/* How many entries have been handed out, and where the records end. */
uint32_t zp_table_count(zp_table_id table);
zp_offset zp_records_end(void);

/* Returns a zeroed record, aligned to 16 bytes and with its size set, or NULL if there is no room.
 * `size_bytes` includes the zp_record. */
void *zp_record_new(size_t size_bytes);

/* Shows a filled record to readers. */
void zp_record_publish(zp_list list, zp_record *record);

static inline zp_offset zp_offset_of(const void *inside) {
    return (zp_offset)((const char *)inside - (const char *)zp_recording.header);
}

static inline void *zp_at_offset(zp_offset offset) {
    return offset ? (char *)zp_recording.header + offset : NULL;
}

static inline void zp_count_loss(zp_loss loss) {
    zp_recording.header->losses[loss]++;
}

#endif
