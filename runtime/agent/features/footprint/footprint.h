/* Fills the record of abi/footprint.h. Nothing is paused for it, and it has no thread of its own:
 * it runs on the sampler's ticks, so it sleeps when the program does. All leaves errno alone. */
#ifndef ZP_AGENT_FOOTPRINT_H
#define ZP_AGENT_FOOTPRINT_H

#include "abi/footprint.h"
#include "base/system.h"

/* Call for each new recording. */
void zp_footprint_open(void);

/* Adds a point, and splits the RSS, if those are due. Signal-safe. */
void zp_footprint_tick(uint64_t monotonic_ns);

/* The program is about to unmap that much, so the RSS may be at a peak. Signal-safe. */
void zp_footprint_before_release(size_t size_bytes);

/* The process has been idle since then, with that heap, and has only just woken. Signal-safe. */
void zp_footprint_note_idle(uint64_t since_monotonic_ns, int64_t heap_bytes);

/* Adds the last point, and what the resident pages are for. Signal-safe but for a normal exit,
 * when it asks the allocator for its own figures. */
void zp_footprint_close(zp_ending ending);

/* Signal-safe. */
void zp_footprint_count_trim(bool has_released);

#endif
