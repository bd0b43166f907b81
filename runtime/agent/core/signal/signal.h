/* Shares ZP_SIGNAL with the program.
 *
 * The agent's handler stays installed and the signal stays unblocked, while the program sees the
 * action and the mask that it asked for. A delivery that no feature takes goes to the program's
 * action. If the program has the signal blocked there, it is sent on to a thread that wants it; or
 * else this thread really blocks it, and goes unsampled until the signal has been taken.
 *
 * So zp_local has two flags: `blocks_signal` is the program's view, and `holds_signal` is set while
 * the signal is really blocked.
 *
 * A mask also changes where no hook sees it: in siglongjmp, setcontext, a handler's return or a
 * system call in assembly. When the program blocks nearly all signals, one of the others is the
 * *witness*: it is really blocked, so it is saved and restored with the mask, and its state is
 * taken for that of ZP_SIGNAL. With no witness, a program that has a handler gets a real block. */
#ifndef ZP_AGENT_SIGNAL_H
#define ZP_AGENT_SIGNAL_H

#include "core/process/thread.h"

/* The signal of the clocks, of commands and of requests to stop. By default it is ignored, so one
 * left pending kills nothing. */
#define ZP_SIGNAL SIGURG

void zp_signal_start(void);

/* In a process that was already running, these two do its work: one installs the handler, and the
 * other takes note of a thread's mask and returns the one that it should really have. */
void zp_signal_share(void);
uint64_t zp_signal_take_over(uint64_t mask);

/* For a new thread: takes note of its mask, and returns the one that it should really have. */
uint64_t zp_signal_inherit_mask(uint64_t mask, bool creator_blocks);

/* Whether the program has the signal blocked in this thread. */
bool zp_signal_is_blocked(void);

/* Leaves a warning in the recording if the agent's handler has been replaced. */
void zp_signal_note_if_taken(void);

/* Whether the calls below are needed. */
bool zp_signal_is_shared(void);

typedef int zp_action_function(int number, const struct sigaction *action, struct sigaction *old);
typedef int zp_mask_function(int how, const sigset_t *signals, sigset_t *old);

/* sigaction and pthread_sigmask, as the program should see them. */
int zp_signal_change_action(zp_action_function *real, int number, const struct sigaction *action,
                            struct sigaction *old);
int zp_signal_change_mask(zp_mask_function *real, int how, const sigset_t *signals, sigset_t *old);

/* The same for the bare system call. Its sets are one word long, and what it blocks is blocked. */
int zp_signal_change_bare_mask(zp_mask_function *real, int how, const sigset_t *signals,
                               sigset_t *old);

/* Call before any other function gives a signal this handler. SIG_ERR stands for an unknown one. */
void zp_signal_note_handler(int number, sighandler_t handler);

/* Call before an alternate stack is installed. Once one is small, samples wait for the end of
 * every handler that runs on such stacks. */
void zp_signal_note_stack(const stack_t *stack);

/* Call around whatever depends on the real mask: sigwait, sigsuspend, exec. The second is called
 * only if the first returned true. */
bool zp_signal_begin_wait(bool takes_signal);
void zp_signal_end_wait(void);

/* The same beginning for ppoll and its like, which may let the signal in. `mask` may be NULL. */
bool zp_signal_begin_wait_under(const sigset_t *mask);

#endif
