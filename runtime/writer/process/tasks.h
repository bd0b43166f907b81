/* The threads of another process, as /proc shows them, and the control signal to one of them. */
#ifndef ZP_WRITER_TASKS_H
#define ZP_WRITER_TASKS_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "containers/array.h"
#include "ecoprof.h"

typedef ZP_ARRAY(pid_t) zp_tids;

/* The caller frees the array. */
zp_tids zp_tasks_list(pid_t pid);

/* A file of the thread's folder in /proc, or NULL. */
FILE *zp_task_open(pid_t tid, const char *name);

typedef struct {
    char state; /* the kernel's letter, or 0 if there is no such thread */
    pid_t process;
    uid_t user;
    bool blocks_signal, catches_signal;
} zp_task;

zp_task zp_task_of(pid_t tid);

/* A thread that has not ended, the main one if possible; or 0. When the main thread has ended,
 * only the others' folders in /proc describe the process. */
pid_t zp_task_living(pid_t pid);

/* Says why a process of `owner` is closed to the caller, and returns false. */
bool zp_task_refuse_foreign(pid_t pid, uid_t owner, ecoprof_error *error);

/* Signals one thread that does not block the signal. Each `attempt` from 0 takes another, starting
 * with those that are running, which have no system call to interrupt. Returns 0, EAGAIN if all
 * block it, or the errno of the failure. */
int zp_task_wake(pid_t pid, unsigned attempt);

#endif
