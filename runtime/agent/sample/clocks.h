/* The two clocks that sample a thread, and what each of their signals records.
 *
 * A CPU timer fires at the kernel's tick, often only 250 times a second. On its first tick the
 * thread opens a perf task-clock, so a short thread never pays for one. Perf fires at the rate
 * asked for, but an ordinary user may have it only in user mode. From then on a perf sample weighs
 * one period, and a tick counts only if it caught the thread in the kernel. Neither clock runs
 * while a thread sleeps, so neither interrupts a system call. All is signal-safe. */
#ifndef ZP_AGENT_CLOCKS_H
#define ZP_AGENT_CLOCKS_H

#include "process/thread.h"

#include <ucontext.h>

/* The signal of both clocks. By default it is ignored, so one left pending kills nothing. */
#define ZP_SIGNAL SIGURG

/* The clock that sampling will use, as far as can be told without opening one. */
zp_clock zp_clocks_expected(void);

/* For the calling thread. zp_clocks_end also accounts for the time since the last tick. */
void zp_clocks_start(zp_thread *thread);
void zp_clocks_end(zp_thread *thread);
void zp_clocks_pause(zp_thread *thread);
void zp_clocks_resume(zp_thread *thread);

/* Keeps a zp_thread's time out of the profile from now on, or lets it in again. Any thread may call
 * it. Its clocks run on through a short pause, and nearly stop in a long one. */
void zp_clocks_follow_pause(void *slot, bool is_paused);

/* Gives back the clocks of the calling thread, or of one that is gone. */
void zp_clocks_close(zp_thread *thread);

/* In a forked child: one signal if it uses enough CPU to be worth a recording. */
void zp_clocks_wake_when_busy(void);

/* Records a sample and returns true if the signal came from a clock. */
bool zp_clocks_handle(const siginfo_t *info, const ucontext_t *context);

#endif
