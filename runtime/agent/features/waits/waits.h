/* Time spent blocked, measured around each call that may block.
 *
 * A call's blocked time is its elapsed time less its CPU time, and is none unless the thread went
 * to sleep in it: a long copy or a preemption is no wait. The recording shows which wait each
 * thread is in, so one that never ends, as in a deadlock, is counted too. Signal-safe, and leaves
 * errno alone. */
#ifndef ZP_AGENT_WAITS_H
#define ZP_AGENT_WAITS_H

#include "abi/spans.h"
#include "core/process/thread.h"

typedef struct {
    zp_thread *thread; /* NULL if it is not being measured */
    uint32_t cell;
    uint32_t lock; /* as in zp_waiter_record */
    uint64_t start_ns, cpu_ns, waited_ns;
} zp_wait;

ZP_INTERNAL bool zp_waits_are_on;

/* What zp_waits_start will set that to. */
bool zp_waits_are_wanted(void);

bool zp_waits_start(void);
void zp_waits_open(void);
void zp_waits_enrol(zp_thread *thread);

/* `call` is the name of the function that may block. */
zp_wait zp_wait_begin(const char *call, zp_wait_kind kind);
void zp_wait_is_for_lock(zp_wait *wait, uint32_t lock);
/* Returns how long the thread was blocked. */
uint64_t zp_wait_end(const zp_wait *wait);

/* Counts the wait in which the thread was cancelled, if any. */
void zp_waits_end_thread(zp_thread *thread);

#endif
