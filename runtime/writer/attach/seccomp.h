/* Finds out whether a thread's seccomp filters would kill it for one of the agent's system calls,
 * by running them here. A call that a filter merely refuses does no harm. */
#ifndef ZP_WRITER_ATTACH_SECCOMP_H
#define ZP_WRITER_ATTACH_SECCOMP_H

#include "writer/attach/tracee.h"

typedef struct {
    bool is_unreadable;     /* that takes CAP_SYS_ADMIN */
    bool kills_for_perf;    /* the agent can do without it */
    const char *fatal_call; /* the name of another such call, or NULL */
} zp_seccomp_verdict;

/* A zp_visitor that adds to the zp_seccomp_verdict at `context`. */
void zp_seccomp_judge(zp_tracee *tracee, void *context);

#endif
