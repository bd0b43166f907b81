/* The agent's private memory. It comes from mmap, starts as zero, takes room only where it is
 * touched and is never given back, so a stale pointer into it is always safe. All signal-safe. */
#ifndef ZP_AGENT_MEMORY_H
#define ZP_AGENT_MEMORY_H

#include "base/system.h"

typedef enum {
    ZP_WIPED_ON_FORK, /* a child finds it zero again, which is how the agent learns of a fork */
    ZP_KEPT_ON_FORK,
} zp_inheritance;

typedef struct {
    char *start;
    size_t size_bytes;
    zp_inheritance inheritance;
    const void *starter; /* the code that asked for it while the agent started, or NULL */
    bool is_spare;
} zp_mapping;

/* Returns NULL if the address space is used up. */
void *zp_memory_map(size_t size_bytes, zp_inheritance inheritance);

/* Call around a start that may not be the first. Between the two, code that asks for what it got in
 * an earlier start gets the same mapping, as it is, so attaching often uses up nothing. */
void zp_memory_begin_start(void);
void zp_memory_end_start(void);

/* All that zp_memory_map has returned. An entry that is being added has no size. */
const zp_mapping *zp_memory_mappings(size_t *count);

bool zp_memory_holds(uintptr_t address);

/* Gives madvise's `advice` for all that is ZP_WIPED_ON_FORK. */
void zp_memory_advise_wiped(int advice);

/* MADV_WIPEONFORK was refused (gVisor) or ignored (qemu-user), so a child must wipe that memory. */
ZP_INTERNAL bool zp_memory_needs_wiping;

/* Call first in a child that has its own copy of the memory. */
void zp_memory_wipe_in_child(void);

/* Memory for one call, where the stack may be too small. Returns NULL on failure. */
void *zp_scratch_take(size_t size_bytes);
void zp_scratch_return(void *scratch, size_t size_bytes);

/* Returns NULL where mmap fails. */
void *zp_mmap(void *address, size_t size_bytes, int protection, int flags, long fd);

#endif
