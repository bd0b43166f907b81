/* The threads of another process, as /proc shows them, and the control signal to one of them. */
#ifndef ZP_WRITER_TASKS_H
#define ZP_WRITER_TASKS_H

#include <stdbool.h>
#include <sys/types.h>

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

/* Signals one thread that does not block the signal. Each `attempt` from 0 takes another, starting
 * with those that are running, which have no system call to interrupt. Returns 0, EAGAIN if all
 * block it, or the errno of the failure. */
int zp_task_wake(pid_t pid, unsigned attempt);

#endif
