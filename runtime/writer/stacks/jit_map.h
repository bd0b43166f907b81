/* The names that a JIT compiler gives its code in /tmp/perf-PID.map. */
#ifndef ZP_WRITER_JIT_MAP_H
#define ZP_WRITER_JIT_MAP_H

#include "writer/base/ranges.h"
#include "writer/recording/reader.h"

/* All zero has not been read yet. */
typedef struct {
    bool is_read;
    const char *refusal;      /* why a file that exists was not used, or NULL */
    zp_address_ranges ranges; /* value: the address of the name, which rises with the line */
} zp_jit_map;

/* NULL if no line holds the address. The name lasts as long as the recording. */
const char *zp_jit_map_find(zp_jit_map *map, zp_recording *recording, uint64_t address);

#endif
