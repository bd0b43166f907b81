/* The two clocks that sample a thread, and what each of their signals records.
 *
 * A CPU timer fires at the kernel's tick, often only 250 times a second. On its first tick the
 * thread opens a perf task-clock, so a short thread never pays for one. Perf fires at the rate
 * asked for, but an ordinary user may have it only in user mode. From then on a perf sample weighs
 * one period, and a tick counts only if it caught the thread in the kernel. Neither clock runs
 * while a thread sleeps, so neither interrupts a system call. All is signal-safe. */
#ifndef ZP_AGENT_CLOCKS_H
#define ZP_AGENT_CLOCKS_H

#include "core/process/thread.h"

#include <ucontext.h>

/* The clock that sampling will use, as far as can be told without opening one. */
zp_clock zp_clocks_expected(void);

bool zp_clocks_start(void);
void zp_clocks_begin_thread(zp_thread *thread);

/* Gives back the calling thread's clocks, and accounts for the time since the last tick. */
void zp_clocks_retire_thread(zp_thread *thread);

/* Gives back the clocks of the calling thread, or of one that is gone. */
void zp_clocks_give_back(zp_thread *thread);

/* Stops the calling thread's clocks while it really blocks their signal. */
void zp_clocks_hold(zp_thread *thread, bool is_held);

/* Keeps every thread's time out of the profile from now on, or lets it in again. The clocks run on
 * through a short pause, and nearly stop in a long one. */
void zp_clocks_pause(bool is_paused);

/* No tick comes in the calling thread's next moments, in which it resumes a system call. */
void zp_clocks_put_off(zp_thread *thread);

void zp_clocks_close(zp_ending ending);

/* In a forked child: one signal if it uses enough CPU to be worth a recording. */
void zp_clocks_wake_when_busy(void);

/* Records a sample and returns true if the signal came from a clock. */
bool zp_clocks_take_signal(const siginfo_t *info, ucontext_t *context);

#endif
