/* Stops the process's other threads, and takes their registers. For one caller at a time, with its
 * signals blocked.
 *
 * Each thread gets ZP_SIGNAL and waits in the handler. One that sleeps where the signal cannot or
 * must not reach it, as in sigwait, is left asleep, and the kernel tells where its stack is. */
#ifndef ZP_AGENT_SNAPSHOT_STOP_H
#define ZP_AGENT_SNAPSHOT_STOP_H

#include "abi/control.h"
#include "abi/snapshot.h"
#include "core/signal/system_call.h"
#include "machine/context.h"

#define ZP_STOP_THREAD_LIMIT 65536
#define ZP_REGISTER_WORDS                                                                          \
    (ZP_CONTEXT_WORDS + 3) /* with tp, the signal stack and the robust list                        \
                            */

typedef struct {
    uint32_t tid;
    _Atomic uint32_t state;
    zp_system_call call; /* that it slept in before it was asked to stop */
    uintptr_t sp;        /* where its live stack starts; 0 if the thread has ended */
    uintptr_t tp;        /* the thread pointer, or 0 if unknown */
    size_t register_count;
    uintptr_t registers[ZP_REGISTER_WORDS];
} zp_stopped_thread;

/* It starts as zero. */
typedef struct {
    _Atomic uint32_t round, parked_count, answer_count;
    size_t count;
    zp_stopped_thread threads[ZP_STOP_THREAD_LIMIT]; /* the first is the caller */
} zp_world;

/* The caller's own state is `interrupted`, or else on its stack from `sp`. Whatever the outcome,
 * zp_world_resume must follow. */
zp_snapshot_outcome zp_world_stop(zp_world *world, const ucontext_t *interrupted, uintptr_t sp);
void zp_world_resume(zp_world *world);

/* Until the next call, these threads are held by a debugger, and are taken as described. */
void zp_world_note_held(const zp_control_thread *threads, size_t count);

/* For the handler of ZP_SIGNAL. Returns false if the signal is no request to stop. */
bool zp_world_take_signal(const siginfo_t *info, ucontext_t *context);

#endif
