/* Chooses the *bystanders*: the threads that are stopped along with the one that zprof borrows.
 *
 * Linux drops a signal that the program ignores, unless the thread that it is meant for is traced.
 * That is the parent thread for SIGCHLD, and the first thread for kill. If that thread is stopped
 * too, Linux wakes another, and a fragile wait there fails. A stopped thread is never woken.
 *
 * A stop makes a timeout start over, which is a harm too. So a thread in a timed wait is a
 * bystander only in a process whose children have been seen to end. */
#ifndef ZP_WRITER_ATTACH_BYSTANDERS_H
#define ZP_WRITER_ATTACH_BYSTANDERS_H

#include "containers/map.h"
#include "writer/process/tasks.h"

/* What has been seen of a process. It starts as all zero. */
typedef struct {
    zp_map fragilities; /* by tid: 1 plus that of the wait that the thread was last seen in */
    size_t turn, children_turn; /* counts the choices; the last that looked at the children */
    bool have_children_ended;
    uint64_t first_child_faults;
} zp_bystanders;

/* The first thread comes first, if it is among them. The caller frees the array. */
zp_tids zp_bystanders_choose(zp_bystanders *seen, pid_t pid, pid_t borrowed);

#endif
