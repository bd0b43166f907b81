/* Where each thread is in its call tree. */
#ifndef ZP_AGENT_CALL_POSITION_H
#define ZP_AGENT_CALL_POSITION_H

#include "calls/tree.h"

typedef struct {
    uintptr_t frame;
    uint32_t node;
} zp_observed_frame;

/* See observer.c. */
typedef struct {
    zp_observed_frame *frames;
    uint32_t depth;
    bool is_busy;
} zp_call_stack;

ZP_INTERNAL ZP_THREAD_LOCAL zp_call_thread zp_call_self;

/* Takes the memory for the trees. With `is_timed`, every change of position reads the clock. */
bool zp_call_positions_start(bool is_timed);

/* NULL unless calls are observed and the thread has a tree. */
zp_call_stack *zp_calls_own_stack(void);

/* Not the compiler's builtin, which it may merge or move. */
static inline uint64_t zp_read_ticks(void) {
    uint32_t low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return (uint64_t)high << 32 | low;
}

#endif
