/* Counts the program's own mappings by path (abi/mappings.h), and knows where they are.
 *
 * The hooks report a change once the kernel has made it, and hold no lock across the call. By then
 * another thread may have mapped the addresses that a call gave up. So each mapping has a serial
 * number, and a call removes only those from before it began.
 *
 * All is signal-safe, may run inside an allocator, and leaves errno alone. */
#ifndef ZP_AGENT_MAPPINGS_H
#define ZP_AGENT_MAPPINGS_H

#include "features/mappings/extents.h"

bool zp_mappings_start(void);
void zp_mappings_open(void);

/* Whether to report a call that returns to `caller`. It is false for an allocator's calls, and
 * while nothing is recorded, as before the agent has started. */
bool zp_mappings_watch(const void *caller);

/* Counts a mapping on the caller's stack, in place of whatever was there. An allocator inside the
 * executable may map memory in a constructor, where no call to it is seen. Such a mapping is marked
 * `may_be_allocators`. */
void zp_mappings_add(uintptr_t start, uintptr_t end, zp_mapping_kind kind);

/* Read this before a call that unmaps, and give it to zp_mappings_remove. */
uint64_t zp_mappings_serial(void);
void zp_mappings_remove(uintptr_t start, uintptr_t end, uint64_t serial);

/* Anonymous pages are reserved while they cannot be accessed. They keep their path. */
void zp_mappings_protect(uintptr_t start, uintptr_t end, bool is_accessible);

/* Finds the lowest of the program's mappings that overlaps the range, cut to that range. */
bool zp_mappings_find(uintptr_t start, uintptr_t end, zp_extent *found);

/* The same for a caller with signals blocked and zp_mappings_lock held, or for a snapshot's copy.
 */
bool zp_mappings_find_locked(uintptr_t start, uintptr_t end, zp_extent *found);

/* Blocks signals too, so no snapshot stops a thread that holds it. Returns the mask to restore. */
uint64_t zp_mappings_lock(void);
void zp_mappings_unlock(uint64_t mask);

#endif
