/* How the kernel scheduled each thread, as far as the agent has asked. */
#ifndef ZP_ABI_SCHEDULE_H
#define ZP_ABI_SCHEDULE_H

#include "recording.h"

#define ZP_CORE_MASK_WORDS 16

/* Stretches of threads' lives. What the parts leave of the whole was spent blocked. */
typedef struct {
    uint64_t whole_ns;
    uint64_t running_ns;
    uint64_t ready_ns;   /* waiting for a core */
    uint64_t unknown_ns; /* either ready or blocked */
} zp_lifetime;

/* One thread. Past ZP_THREADS_LISTED, it is all the threads that have used one slot. */
typedef struct {
    zp_record record; /* in ZP_LIST_SCHEDULE */
    uint32_t thread;  /* an index of the thread table */
    uint32_t tid;
    uint64_t start_ns;        /* on the monotonic clock, as is the next */
    _Atomic uint64_t read_ns; /* the latest reading, up to which `life` goes; 0 once it has ended */
    uint64_t running_ns, ready_ns; /* the kernel's own counts, as last read */
    zp_lifetime life;
} zp_schedule_record;

/* The cores that any thread was allowed on at any reading. */
typedef struct {
    zp_record record; /* the one of ZP_LIST_CORES */
    _Atomic uint64_t mask[ZP_CORE_MASK_WORDS];
} zp_cores_record;

/* The kernel's counts at a moment. `ready_ns` is ZP_NOT_TOLD if it would not say. */
typedef struct {
    uint64_t time_ns, running_ns, ready_ns;
} zp_schedule_reading;

#define ZP_NOT_TOLD UINT64_MAX

static inline uint64_t zp_gain_within(uint64_t later, uint64_t earlier, uint64_t most) {
    return later <= earlier ? 0 : later - earlier < most ? later - earlier : most;
}

/* Adds the stretch since the last reading. The kernel counts a wait for a core when it ends, so one
 * may reach back into time that was taken for blocked. */
static inline void zp_schedule_advance(zp_schedule_record *thread, zp_schedule_reading now) {
    zp_lifetime *life = &thread->life;
    uint64_t whole_ns = zp_gain_within(now.time_ns, thread->read_ns, UINT64_MAX);
    uint64_t running_ns = zp_gain_within(now.running_ns, thread->running_ns, whole_ns);
    life->whole_ns += whole_ns;
    life->running_ns += running_ns;
    thread->running_ns = now.running_ns;
    if (now.ready_ns == ZP_NOT_TOLD || thread->ready_ns == ZP_NOT_TOLD)
        life->unknown_ns += whole_ns - running_ns;
    else
        life->ready_ns += zp_gain_within(now.ready_ns, thread->ready_ns, UINT64_MAX);
    thread->ready_ns = now.ready_ns;
    thread->read_ns = now.time_ns;
}

#endif
