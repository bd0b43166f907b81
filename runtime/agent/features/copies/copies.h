/* The slow path of the copy probes in abi/copies.h. */
#ifndef ZP_AGENT_COPIES_H
#define ZP_AGENT_COPIES_H

#include "abi/probes.h"
#include "core/process/thread.h"

bool zp_copies_start(void);

/* In a dormant process the executable's probes stay off until it is resumed. A library's cannot,
 * since it may be gone by then. In light mode all stay off. */
void zp_copies_attach(zp_probe_table *table);

/* During a pause every copy takes the slow path, which returns at once. */
void zp_copies_pause(bool is_paused);

/* Counts one copy on the stack above `frame`, which is zp_copy_walk's. Signal-safe. */
void zp_copy_count(const zp_copy_site *site, uint64_t bytes, _Atomic uint32_t *number,
                   const uintptr_t *frame);

#endif
