/* Keeps the agent's slow work, such as recording a new path, out of the time of timed calls. Its
 * quick work cannot afford to read a clock, so samples measure that (writer/convert/calls.c). */
#ifndef ZP_AGENT_OWN_WORK_H
#define ZP_AGENT_OWN_WORK_H

#include "abi/calls.h"
#include "core/process/pause.h"
#include "core/process/thread.h"
#include "core/record/recording.h"

/* Returns what zp_own_work_end needs. */
static inline uint64_t zp_own_work_begin(zp_thread *thread) {
    if (!thread || !thread->call_clock || thread->is_in_own_work) return 0;
    thread->is_in_own_work = true;
    return zp_read_ticks();
}

static inline void zp_own_work_end(zp_thread *thread, uint64_t start_ticks) {
    if (!start_ticks) return;
    zp_call_clock *clock = thread->call_clock;
    /* A signal handler's calls may have read the clock meanwhile. */
    if (clock->since_ticks > start_ticks) start_ticks = clock->since_ticks;
    uint64_t ticks = zp_read_ticks() - start_ticks;
    clock->since_ticks += ticks;
    if (!zp_is_paused()) zp_recording.cells[thread->own_time_cell].sample.own_work_ticks += ticks;
    thread->is_in_own_work = false;
}

#endif
