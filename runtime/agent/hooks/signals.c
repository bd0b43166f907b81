/* Keeps the sampling signal working whatever the program does with signals. */
#include "hooks/blocking.h"
#include "sample/signal.h"

#include <errno.h>

ZP_HOOK(int, sigaction, (int number, const struct sigaction *action, struct sigaction *old)) {
    if (!zp_signal_is_shared()) return ZP_NEXT(sigaction)(number, action, old);
    return zp_signal_change_action(ZP_NEXT(sigaction), number, action, old);
}

ZP_HOOK(int, sigaltstack, (const stack_t *stack, stack_t *old)) {
    if (zp_signal_is_shared()) zp_signal_note_stack(stack);
    return ZP_NEXT(sigaltstack)(stack, old);
}

static bool is_shared(int number) {
    return number == ZP_SIGNAL && zp_signal_is_shared();
}

static sighandler_t change_handler(sighandler_t handler, int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old = {0};
    if (handler == SIG_ERR) errno = EINVAL;
    if (handler == SIG_ERR || zp_hook_sigaction(ZP_SIGNAL, &action, &old) != 0) return SIG_ERR;
    return old.sa_handler;
}

#define HOOK_SIGNAL(name, flags)                                                                   \
    ZP_HOOK(sighandler_t, name, (int number, sighandler_t handler)) {                              \
        return is_shared(number) ? change_handler(handler, flags)                                  \
                                 : ZP_NEXT(name)(number, handler);                                 \
    }

HOOK_SIGNAL(signal, SA_RESTART)
HOOK_SIGNAL(bsd_signal, SA_RESTART)
HOOK_SIGNAL(sysv_signal, SA_RESETHAND | SA_NODEFER)
HOOK_SIGNAL(__sysv_signal, SA_RESETHAND | SA_NODEFER)

ZP_HOOK(int, sigignore, (int number)) {
    if (!is_shared(number)) return ZP_NEXT(sigignore)(number);
    return change_handler(SIG_IGN, 0) == SIG_ERR ? -1 : 0;
}

ZP_HOOK(int, pthread_sigmask, (int how, const sigset_t *signals, sigset_t *old)) {
    if (!zp_signal_is_shared()) return ZP_NEXT(pthread_sigmask)(how, signals, old);
    return zp_signal_change_mask(ZP_NEXT(pthread_sigmask), how, signals, old);
}

ZP_HOOK(int, sigprocmask, (int how, const sigset_t *signals, sigset_t *old)) {
    if (!zp_signal_is_shared()) return ZP_NEXT(sigprocmask)(how, signals, old);
    return zp_signal_change_mask(ZP_NEXT(sigprocmask), how, signals, old);
}

/* `takes_signal` says whether the call would take or let in ZP_SIGNAL. */
#define HOOK_WAIT(name, parameters, arguments, takes_signal)                                       \
    ZP_HOOK(int, name, parameters) {                                                               \
        bool is_taken = takes_signal;                                                              \
        if (!is_taken && !zp_waits_are_on) return ZP_NEXT(name) arguments;                         \
        __builtin_unwind_init(); /* a snapshot cannot stop it, and reads registers here */         \
        if (is_taken) zp_signal_begin_wait(true);                                                  \
        int result = ZP_WAITING(#name, ZP_WAIT_IDLE, ZP_NEXT(name) arguments);                     \
        if (is_taken) zp_signal_end_wait();                                                        \
        return result;                                                                             \
    }

static bool has_signal(const sigset_t *set) {
    return set && sigismember(set, ZP_SIGNAL) == 1;
}

HOOK_WAIT(sigwait, (const sigset_t *set, int *number), (set, number), has_signal(set))
HOOK_WAIT(sigwaitinfo, (const sigset_t *set, siginfo_t *info), (set, info), has_signal(set))
HOOK_WAIT(sigtimedwait, (const sigset_t *set, siginfo_t *info, const struct timespec *timeout),
          (set, info, timeout), has_signal(set))
HOOK_WAIT(sigsuspend, (const sigset_t *mask), (mask), !has_signal(mask))
