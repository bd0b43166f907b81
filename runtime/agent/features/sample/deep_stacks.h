/* Walking a very deep stack can take much of a period, or many periods on a small board. So the
 * samples after a slow walk reuse its path, for as long as the stack stays deep. */
#ifndef ZP_AGENT_SAMPLE_DEEP_STACKS_H
#define ZP_AGENT_SAMPLE_DEEP_STACKS_H

#include "base/settings.h"
#include "core/process/thread.h"

typedef struct {
    uint32_t cell, reuses_left;
    uintptr_t highest_sp;
} zp_last_walk;

static inline bool zp_last_walk_reuse(zp_last_walk *last, uintptr_t sp) {
    if (sp > last->highest_sp) last->reuses_left = 0;
    if (!last->reuses_left) return false;
    last->reuses_left--;
    return true;
}

/* For a walk from `sp`, which took `ticks`. */
static inline zp_last_walk zp_last_walk_of(const zp_thread *thread, uint32_t cell, uintptr_t sp,
                                           size_t depth, uint64_t ticks) {
    /* Walks may take a sixteenth of the time. A short one is slow only if it was preempted. */
    const uint64_t time_divisor = 16, frames_per_reuse = 64;
    uint64_t walk_ns = ticks * 1000 / ZP_ROUGH_TICKS_PER_US;
    uint64_t reuses =
        zp_smaller(walk_ns * time_divisor / zp_settings.period_ns, depth / frames_per_reuse);
    bool is_on_own_stack = sp >= thread->stack_low && sp < thread->stack_high;
    return (zp_last_walk){cell, (uint32_t)reuses,
                          is_on_own_stack ? sp + (thread->stack_high - sp) / 2 : UINTPTR_MAX};
}

#endif
