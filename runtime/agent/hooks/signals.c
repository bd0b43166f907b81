/* Keeps the sampling signal working whatever the program does with signals. */
#include "core/signal/signal.h"
#include "features/control/control.h"
#include "hooks/blocking.h"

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
        zp_signal_note_handler(number, handler);                                                   \
        return is_shared(number) ? change_handler(handler, flags)                                  \
                                 : ZP_NEXT(name)(number, handler);                                 \
    }

HOOK_SIGNAL(signal, SA_RESTART)
HOOK_SIGNAL(bsd_signal, SA_RESTART)
HOOK_SIGNAL(ssignal, SA_RESTART)
HOOK_SIGNAL(sysv_signal, SA_RESETHAND | SA_NODEFER)
HOOK_SIGNAL(__sysv_signal, SA_RESETHAND | SA_NODEFER)

ZP_HOOK(int, sigignore, (int number)) {
    zp_signal_note_handler(number, SIG_IGN);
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

/* Returns whether it was blocked. */
static bool change_own_bit(int how) {
    sigset_t own = {{ZP_SIGNAL_BIT(ZP_SIGNAL)}}, old = {0};
    zp_hook_sigprocmask(how, &own, &old);
    return sigismember(&old, ZP_SIGNAL) == 1;
}

ZP_HOOK(int, sigrelse, (int number)) {
    if (!is_shared(number)) return ZP_NEXT(sigrelse)(number);
    change_own_bit(SIG_UNBLOCK);
    return 0;
}

ZP_HOOK(sighandler_t, sigset, (int number, sighandler_t handler)) {
    zp_signal_note_handler(number, handler);
    if (!is_shared(number)) return ZP_NEXT(sigset)(number, handler);
    struct sigaction old = {0};
    zp_hook_sigaction(
        number, handler == SIG_HOLD ? NULL : &(struct sigaction){.sa_handler = handler}, &old);
    return change_own_bit(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK) ? SIG_HOLD
                                                                         : old.sa_handler;
}

/* The value of `call`. `takes_signal` says whether it would take or let in ZP_SIGNAL. */
#define AWAITING(name, takes_signal, system_call, set, call)                                       \
    ({                                                                                             \
        bool is_taken = takes_signal;                                                              \
        __builtin_unwind_init(); /* a snapshot cannot stop it, and reads registers here */         \
        bool is_held = is_taken && zp_signal_begin_wait(true);                                     \
        int awaited = ZP_WAITING(name, ZP_WAIT_IDLE, ZP_RESUMABLE(system_call, set, call));        \
        if (is_held) zp_signal_end_wait();                                                         \
        awaited;                                                                                   \
    })

static bool has_signal(const sigset_t *set) {
    return set && sigismember(set, ZP_SIGNAL) == 1;
}

ZP_HOOK(int, sigsuspend, (const sigset_t *mask)) {
    return AWAITING("sigsuspend", !has_signal(mask), SYS_rt_sigsuspend, mask,
                    ZP_NEXT(sigsuspend)(mask));
}

ZP_DECLARE_NEXT(int, sigtimedwait,
                (const sigset_t *set, siginfo_t *info, const struct timespec *timeout));

/* A wait for ZP_SIGNAL takes the control signal too, which is not for the program. */
static int take_signal(const char *name, const sigset_t *set, siginfo_t *info,
                       const struct timespec *timeout) {
    uint64_t start_ns = zp_now_ns();
    siginfo_t spare;
    if (!info) info = &spare;
    for (struct timespec left, *rest = NULL;;) {
        int number = AWAITING(name, has_signal(set), SYS_rt_sigtimedwait, set,
                              ZP_NEXT(sigtimedwait)(set, info, rest ? rest : timeout));
        int host_errno = errno;
        if (number != ZP_SIGNAL || !zp_control_take_signal(info, NULL)) return number;
        errno = host_errno;
        if (timeout) *(rest = &left) = zp_time_left(*timeout, zp_now_ns() - start_ns);
    }
}

ZP_REPLACE(int, sigtimedwait,
           (const sigset_t *set, siginfo_t *info, const struct timespec *timeout)) {
    return take_signal("sigtimedwait", set, info, timeout);
}

ZP_REPLACE(int, sigwaitinfo, (const sigset_t *set, siginfo_t *info)) {
    return take_signal("sigwaitinfo", set, info, NULL);
}

ZP_REPLACE(int, sigwait, (const sigset_t *set, int *number)) {
    int taken;
    do {
        taken = take_signal("sigwait", set, NULL, NULL);
    } while (taken < 0 && errno == EINTR);
    if (taken < 0) return errno;
    *number = taken;
    return 0;
}
