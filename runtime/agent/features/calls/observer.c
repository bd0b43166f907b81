/* A tree folds recursion, so it cannot tell how many frames a move leaves. While calls are observed
 * each thread therefore keeps a stack beside its tree, and a position also holds a depth. */
#include "features/calls/observer.h"

#include "features/calls/position.h"
#include "features/calls/routines.h"

#include <stdatomic.h>

/* The depth of a position that is off the stack. */
#define UNOBSERVED UINT32_MAX

zp_call_observer *zp_calls_observer;

static void push(zp_call_stack *stack, zp_call_event event, uint32_t node, uintptr_t frame) {
    stack->frames[stack->depth] = (zp_observed_frame){frame, node};
    zp_calls_observer(event, zp_call_places[node].function, stack->depth++);
}

static void pop_to(zp_call_stack *stack, uint32_t depth) {
    while (stack->depth > depth) {
        uint32_t node = stack->frames[--stack->depth].node;
        zp_calls_observer(ZP_CALL_EXITED, zp_call_places[node].function, stack->depth);
    }
}

static bool holds(const zp_call_stack *stack, uint32_t node, uint32_t depth) {
    if (!depth) return !zp_call_places[node].function;
    return depth <= stack->depth && stack->frames[depth - 1].node == node;
}

/* Makes `node` the top. If the stack lacks it at `depth`, its path in the tree is put there. */
static void arrive_at(zp_call_stack *stack, uint32_t node, uint32_t depth) {
    if (holds(stack, node, depth)) {
        pop_to(stack, depth);
        return;
    }
    uint32_t shared = node;
    while (!holds(stack, shared, zp_call_places[shared].depth))
        shared = zp_call_places[shared].parent;
    pop_to(stack, zp_call_places[shared].depth);
    for (uint32_t step = node; step != shared; step = zp_call_places[step].parent)
        stack->frames[zp_call_places[step].depth - 1].node = step;
    while (stack->depth < zp_call_places[node].depth)
        push(stack, ZP_CALL_RESUMED, stack->frames[stack->depth].node, UINTPTR_MAX);
}

static void set_busy(zp_call_stack *stack, bool busy) {
    atomic_signal_fence(memory_order_seq_cst);
    stack->is_busy = busy;
    atomic_signal_fence(memory_order_seq_cst);
}

static uint32_t current_node(void) {
    return zp_call_node_number(zp_call_self.position);
}

/* Returns the stack, marked busy and with the thread's position on top; or NULL. */
static zp_call_stack *claim_stack(void) {
    bool is_foreign = zp_call_self.position->clock != zp_call_self.clock;
    if (is_foreign) zp_calls_move(zp_call_self.position);
    zp_call_stack *stack = zp_calls_own_stack();
    if (!stack || stack->is_busy || stack->depth == ZP_OBSERVED_DEPTH_LIMIT) return NULL;
    set_busy(stack, true);
    arrive_at(stack, current_node(), stack->depth);
    return stack;
}

zp_call_positions zp_calls_enter_observed(const zp_call_function *function, uintptr_t frame) {
    zp_call_stack *stack = claim_stack();
    zp_call_positions nodes = zp_calls_enter(function, frame);
    uint32_t own = zp_call_node_number((zp_call_node *)nodes.own);
    uint32_t caller = zp_call_node_number((zp_call_node *)nodes.caller);
    if (!stack)
        return (zp_call_positions){zp_observed_position(own, UNOBSERVED),
                                   zp_observed_position(caller, UNOBSERVED)};
    uint32_t depth = stack->depth;
    if (zp_call_places[own].function)
        push(stack, function->weight ? ZP_CALL_ENTERED : ZP_CALL_RESUMED, own, frame);
    set_busy(stack, false);
    return (zp_call_positions){zp_observed_position(own, depth + 1),
                               zp_observed_position(caller, depth)};
}

void zp_calls_move_observed(uintptr_t position) {
    uint32_t node = (uint32_t)position, depth = (uint32_t)(position >> 32);
    zp_call_stack *stack = zp_calls_own_stack();
    /* If it is busy already, a signal handler has jumped out of the observer for good. */
    if (stack && depth != UNOBSERVED) set_busy(stack, true);
    zp_calls_move(node ? zp_call_nodes + node : NULL);
    if (!stack || depth == UNOBSERVED) return;
    arrive_at(stack, current_node(), depth);
    set_busy(stack, false);
}

uintptr_t zp_calls_locate_observed(void) {
    zp_call_stack *stack = claim_stack();
    if (stack) set_busy(stack, false);
    return zp_observed_position(current_node(), stack ? stack->depth : UNOBSERVED);
}

void zp_observer_unwind_to(uintptr_t stack_pointer) {
    const zp_call_stack *stack = zp_calls_own_stack();
    if (!stack || stack->is_busy) return;
    uint32_t depth = stack->depth;
    while (depth && stack->frames[depth - 1].frame < stack_pointer) depth--;
    if (depth < stack->depth)
        zp_calls_move_observed(
            zp_observed_position(depth ? stack->frames[depth - 1].node : 0, depth));
}
