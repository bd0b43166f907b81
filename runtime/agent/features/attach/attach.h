/* What a recording needs when `zprof attach` began it in a process that was already running.
 *
 * The threads that exist get a *waking timer* on their CPU clocks, whose signal has them join. A
 * thread that sleeps is therefore not disturbed. The same signals watch zprof's heartbeat, and end
 * the recording when it stops. All is signal-safe, and does nothing in any other recording. */
#ifndef ZP_AGENT_FEATURES_ATTACH_H
#define ZP_AGENT_FEATURES_ATTACH_H

#include "core/process/thread.h"

bool zp_attach_start(void);
void zp_attach_begin_thread(zp_thread *thread);
void zp_attach_vacate_slot(zp_thread *thread);
bool zp_attach_take_signal(const siginfo_t *info, ucontext_t *context);

/* Gives the thread a waking timer, unless it has joined already. */
void zp_attach_wake(uint32_t tid);

/* Deletes the waking timers and every thread's clocks, once the recording has ended. */
void zp_attach_give_back(void);

/* In a forked child, where the timers' numbers mean nothing. */
void zp_attach_forget_timers(void);

#endif
