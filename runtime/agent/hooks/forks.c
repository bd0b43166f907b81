/* The ways to fork that run no fork handlers. They matter only where the kernel does not wipe the
 * agent's memory in a child. */
#include "base/memory.h"
#include "hooks/blocking.h"

#include <sched.h>

ZP_HOOK_IF(zp_memory_needs_wiping, pid_t, _Fork, (void), ()) {
    pid_t child = ZP_NEXT(_Fork)();
    if (child == 0) zp_memory_wipe_in_child();
    return child;
}

typedef struct {
    int (*function)(void *);
    void *argument;
} child_start;

static int enter_child(void *copy) {
    const child_start *start = copy;
    zp_memory_wipe_in_child();
    return start->function(start->argument);
}

ZP_HOOK_IF(zp_memory_needs_wiping &&function && !(flags & CLONE_VM), int, clone,
           (int (*function)(void *), void *stack, int flags, void *argument, pid_t *parent_tid,
            void *tls, pid_t *child_tid),
           (function, stack, flags, argument, parent_tid, tls, child_tid)) {
    child_start start = {function, argument};
    return ZP_NEXT(clone)(enter_child, stack, flags, &start, parent_tid, tls, child_tid);
}
