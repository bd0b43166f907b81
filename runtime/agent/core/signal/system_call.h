/* Finds out which system call a thread sleeps in, and restarts one that a signal of the agent's has
 * interrupted. The kernel fails sleep, poll and their like with EINTR after any handler, and a
 * program that expects no signal would wake early or give up. */
#ifndef ZP_AGENT_SYSTEM_CALL_H
#define ZP_AGENT_SYSTEM_CALL_H

#include "base/system.h"

#include <ucontext.h>

typedef struct {
    uintptr_t pc; /* 0 if the thread is in none, or if that cannot be told */
    uintptr_t sp, number, arguments[6];
} zp_system_call;

zp_system_call zp_system_call_of(uint32_t tid);

/* What a hook knows of the blocking call that it is making, and a signal's context does not. It is
 * in the hook's frame, and zp_local points to it. */
typedef struct zp_timed_call {
    const struct zp_timed_call *self; /* tells it from what a longjmp has left behind */
    long number;                      /* the system call that libc is expected to make */
    uintptr_t first_argument;         /* of that call, which its result may replace */
    uint64_t since_ns;                /* when the timeout in its arguments began */
    struct timespec left;
} zp_timed_call;

/* Never below zero. */
struct timespec zp_time_left(struct timespec whole, uint64_t spent_ns);

/* Makes the interrupted code repeat a call that failed with EINTR, unless a signal of the program's
 * is due too. A relative timeout goes on if the kernel or a zp_timed_call knows what is left of
 * it, and otherwise starts over. `seen` may be all zero. Where the result has replaced the first
 * argument, only a call with a zp_timed_call can be repeated, and a futex wakes early instead. */
void zp_system_call_restart(ucontext_t *context, const zp_system_call *seen);

#endif
