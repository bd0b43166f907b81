/* A snapshot in the file: a one-row table "snapshot", and after it the tables "snapshot.nodes",
 * "snapshot.edges" and so on. They pass through here a chunk at a time, since a table of 64-bit
 * columns would take twice the memory of the graph. */
#ifndef ZP_HEAP_WIRE_H
#define ZP_HEAP_WIRE_H

#include <ecoprof.h>

typedef void zp_chunk_sink(void *context, const ecoprof_table *chunk);

void zp_snapshot_encode(const ecoprof_snapshot *snapshot, size_t chunk_rows, zp_chunk_sink *sink,
                        void *context);

bool zp_is_snapshot_table(const char *name);

/* Returns what is wrong with the chunk, or NULL. Its ids are checked later, by zp_graph_fault. */
const char *zp_snapshot_decode(ecoprof *profile, const ecoprof_table *chunk);

#endif
