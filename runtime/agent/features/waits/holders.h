/* Charges the time that threads wait for a lock to the code that held it.
 *
 * A thread that finds a lock taken joins the lock's *queue*, which is in a table of the agent's.
 * While threads are in a queue, its *debt* grows by the sum of their waits. Whoever releases the
 * lock takes the debt, so one long wait is shared among all who held the lock meanwhile. What
 * accrues between a release and the waiter's waking goes to that last holder too.
 *
 * A queue knows its lock only by address. The lock's memory is never touched here, since another
 * thread may free it the moment that it is released. Free of locks, and leaves errno alone. */
#ifndef ZP_AGENT_HOLDERS_H
#define ZP_AGENT_HOLDERS_H

#include "features/waits/waits.h"

#define ZP_LOCK_QUEUE_BITS 11

typedef struct {
    _Atomic uint64_t debt;   /* 0 if nobody waits and nothing is owed */
    _Atomic uint64_t tenant; /* the lock's address, and how many threads use the queue for it */
    _Atomic uint64_t released_ns;
    _Atomic uint32_t lock_name;   /* as in abi/locks.h */
    _Atomic uint32_t holder_cell; /* of the release at `released_ns` */
} zp_lock_queue;

/* There whenever zp_waits_are_on. */
ZP_INTERNAL zp_lock_queue *zp_lock_queues;

bool zp_holders_start(void);
void zp_holders_end_thread(zp_thread *thread);

ZP_INLINE zp_lock_queue *zp_lock_queue_for(const void *lock) {
    return &zp_lock_queues[zp_mix(0, (uintptr_t)lock) >> (64 - ZP_LOCK_QUEUE_BITS)];
}

/* If false, a release need not be noted. */
ZP_INLINE bool zp_lock_may_be_awaited(const void *lock) {
    return likely(zp_waits_are_on) &&
           atomic_load_explicit(&zp_lock_queue_for(lock)->debt, memory_order_relaxed);
}

/* These two take the place of zp_wait_begin and zp_wait_end around a wait for a lock. */
zp_wait zp_lock_wait_begin(const char *call, const void *lock);
void zp_lock_wait_end(const zp_wait *wait, bool is_acquired);

/* Call just before the release. A reader that leaves others inside is not `is_last`. */
void zp_lock_note_release(const void *lock, bool is_last);

#endif
