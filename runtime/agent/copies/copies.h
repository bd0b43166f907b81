/* The slow path of the copy probes in abi/copies.h. */
#ifndef ZP_AGENT_COPIES_H
#define ZP_AGENT_COPIES_H

#include "abi/copies.h"
#include "process/thread.h"

/* In a dormant process the executable's probes stay off until zp_copies_wake. A library's cannot,
 * since it may be gone by then. */
void zp_copies_attach(zp_copy_probes *probes, bool is_executable);
void zp_copies_wake(void);

/* Sends the thread's next copy at every site down the slow path. Any thread may call it. */
void zp_copies_forget_sites(zp_thread *thread);

/* The probes' `walk`, in walk.S. It saves their registers and calls zp_copy_count. */
void zp_copy_walk(void);

/* Counts one copy on the current stack. Signal-safe. */
void zp_copy_count(const zp_copy_site *site, uint64_t bytes, _Atomic uint32_t *number,
                   uintptr_t return_address);

#endif
