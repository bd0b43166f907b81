/* Where each thread is in its call tree. */
#ifndef ZP_AGENT_CALL_POSITION_H
#define ZP_AGENT_CALL_POSITION_H

#include "features/calls/tree.h"

typedef struct {
    uintptr_t frame;
    uint32_t node;
} zp_observed_frame;

/* See observer.c. */
typedef struct zp_call_stack {
    zp_observed_frame *frames;
    uint32_t depth;
    bool is_busy;
} zp_call_stack;

/* While calls are observed a position is a node's number, with a depth above it. */
static inline uintptr_t zp_observed_position(uint32_t node, uint32_t depth) {
    return depth * (UINT64_C(1) << 32) + node;
}

ZP_INTERNAL bool zp_calls_are_timed;
ZP_INTERNAL ZP_THREAD_LOCAL zp_call_thread zp_call_self;

/* Takes the memory for the trees. With `is_timed`, every change of position reads the clock. */
bool zp_call_positions_start(bool is_timed);

/* Has the profile show the trees. It does not where --tap made the only probes. */
void zp_calls_show(void);

/* Gives the calling thread its tree now, and not at its first probe. */
void zp_calls_take_tree(void);

/* NULL unless calls are observed and the thread has a tree. */
zp_call_stack *zp_calls_own_stack(void);

ZP_INLINE void zp_call_count(const zp_call_node *node, uint64_t calls) {
    zp_add_unsplit(&node->counters->calls, calls);
}

ZP_INLINE void zp_call_switch_clock(const zp_call_node *from, const zp_call_node *to,
                                    uint64_t now_ticks) {
    int64_t elapsed_ticks = (int64_t)(now_ticks - to->clock->since_ticks);
    to->clock->since_ticks = now_ticks;
    to->clock->running = (uintptr_t)to->counters;
    from->counters->ticks += elapsed_ticks;
}

#endif
