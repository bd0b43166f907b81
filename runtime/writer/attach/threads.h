/* What /proc tells of another process's thread without disturbing it. */
#ifndef ZP_WRITER_ATTACH_THREADS_H
#define ZP_WRITER_ATTACH_THREADS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A *fragile* wait fails with EINTR after any signal, even one that the program ignores. */
typedef enum {
    ZP_NOT_FRAGILE,
    ZP_FRAGILE_ENDLESS,
    ZP_FRAGILE_TIMED, /* it has a timeout, or may have its socket's */
} zp_fragility;

/* The system call that a thread sleeps in. `call` is -1 if there is none, or it cannot be seen. */
typedef struct {
    long call;
    uint64_t arguments[6], sp, pc;
} zp_sleep;

zp_sleep zp_sleep_of(pid_t tid);

typedef struct {
    char name[20];
    char state; /* the kernel's letter, or 0 if it is gone */
    pid_t tracer;
    pid_t own_tid; /* as its own PID namespace numbers it */
    uint64_t mask, pending_signals, handled_signals, switch_count;
    unsigned seccomp_mode, filter_count;
    bool has_shadow_stack;
    /* If it sleeps in a system call, and the caller may see that; otherwise `call` is -1. */
    long call;
    uint64_t second_argument, sp, pc;
    bool is_gathering;
    zp_fragility fragility;
} zp_thread_view;

zp_thread_view zp_thread_view_of(pid_t tid);

static inline bool zp_thread_is_gone(const zp_thread_view *view) {
    return !view->state || view->state == 'Z' || view->state == 'X';
}

/* Whether a thread that sleeps in this call can be stopped without a trace: the call has done
 * nothing yet, and can be made again. A write, say, would return short. */
bool zp_call_only_waits(long number);

bool zp_call_may_be_fragile(long number);

/* Whether it runs, or sleeps in such a call. */
bool zp_thread_may_be_stopped(const zp_thread_view *view);

/* Whether it is the wait for one of libc's plain locks, such as malloc's. */
bool zp_call_waits_for_lock(long number, uint64_t second_argument);

#endif
