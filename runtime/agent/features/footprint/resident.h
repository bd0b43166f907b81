/* What the process's resident pages are for. */
#ifndef ZP_AGENT_RESIDENT_H
#define ZP_AGENT_RESIDENT_H

#include "base/system.h"

typedef struct {
    uint64_t heap_bytes; /* the allocator's, free or not, but for the lone blocks */
    uint64_t lone_bytes; /* of the blocks that glibc has mapped one by one */
    uint64_t stack_bytes, file_bytes, other_bytes, zprof_bytes;
    /* These two are not parts of the whole. */
    uint64_t lone_asked_bytes, peak_bytes;
} zp_resident;

/* Returns false without /proc or a free descriptor. Signal-safe; one caller at a time. */
bool zp_resident_measure(zp_resident *resident);

/* A much faster estimate of `zprof_bytes`: the agent's private memory, and the recording's two
 * large tables. Signal-safe. */
uint64_t zp_resident_agent_bytes(void);

#endif
