/* What programs do through syscall(), past the other hooks: libuv closes this way, the C++ library
 * waits for futures and atomics, and runtimes handle signals, fork and map memory. */
#include "base/memory.h"
#include "core/signal/signal.h"
#include "features/servers/requests.h"
#include "hooks/blocking.h"
#include "hooks/mappings.h"
#include "libc/private.h"

#include <errno.h>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <sched.h>
#include <string.h>

typedef struct {
    sighandler_t handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} kernel_action;

static bool is_futex_wait(long number, long operation) {
    long command = (int)operation & FUTEX_CMD_MASK;
    return number == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET);
}

static bool closes(long number) {
    return number == SYS_close || number == SYS_close_range;
}

static bool is_about_signal(long number, long first) {
    return (number == SYS_rt_sigprocmask ||
            (number == SYS_rt_sigaction && (int)first == ZP_SIGNAL)) &&
           zp_signal_is_shared();
}

/* A bad pointer is the kernel's to refuse. */
static bool is_null_or_readable(long address) {
    return !address || zp_is_readable((uintptr_t)address);
}

static bool forks(long number, long first) {
    if (number == SYS_clone3) return !(zp_word_at((uintptr_t)first) & CLONE_VM);
    return number == ZP_SYS_FORK || (number == SYS_clone && !(first & CLONE_VM));
}

static int set_kernel_mask(int how, const sigset_t *signals, sigset_t *old) {
    long error = zp_syscall(SYS_rt_sigprocmask, how, signals, old, sizeof(uint64_t));
    if (error) errno = (int)-error;
    return error ? -1 : 0;
}

static long change_action(const kernel_action *wanted, kernel_action *old) {
    struct sigaction action = {0}, previous = {0};
    if (wanted) {
        action.sa_handler = wanted->handler;
        action.sa_flags = (int)wanted->flags;
        action.sa_restorer = wanted->restorer;
        memcpy(&action.sa_mask, &wanted->mask, sizeof wanted->mask);
    }
    int result =
        zp_signal_change_action(__sigaction, ZP_SIGNAL, wanted ? &action : NULL, &previous);
    if (result != 0 || !old) return result;
    *old =
        (kernel_action){previous.sa_handler, (unsigned)previous.sa_flags, previous.sa_restorer, 0};
    memcpy(&old->mask, &previous.sa_mask, sizeof old->mask);
    return 0;
}

ZP_HOOK_IF((zp_has_connections && closes(number)) || is_futex_wait(number, b) ||
               is_about_signal(number, a) || number == SYS_rt_sigaction ||
               (zp_memory_needs_wiping && forks(number, a)) || zp_call_changes_mappings(number),
           long, syscall, (long number, long a, long b, long c, long d, long e, long f),
           (number, a, b, c, d, e, f)) {
    if (zp_call_changes_mappings(number))
        return zp_call_on_mappings(ZP_NEXT(syscall), number, (const long[]){a, b, c, d, e, f},
                                   __builtin_return_address(0));
    if (number == SYS_futex)
        return ZP_WAITING("futex", ZP_WAIT_IDLE, ZP_NEXT(syscall)(number, a, b, c, d, e, f));
    if (is_about_signal(number, a) && (int)d == sizeof(uint64_t) && is_null_or_readable(b) &&
        is_null_or_readable(c))
        return number == SYS_rt_sigaction
                   ? change_action((const kernel_action *)b, (kernel_action *)c)
                   : zp_signal_change_bare_mask(set_kernel_mask, (int)a, (const sigset_t *)b,
                                                (sigset_t *)c);
    if (number == SYS_rt_sigaction && b) zp_signal_note_handler((int)a, SIG_ERR);
    if (number == SYS_close) zp_connections_close((unsigned)a, (unsigned)a);
    if (number == SYS_close_range && !((unsigned)c & CLOSE_RANGE_CLOEXEC))
        zp_connections_close((unsigned)a, (unsigned)b);
    long result = ZP_NEXT(syscall)(number, a, b, c, d, e, f);
    if (result == 0 && forks(number, a)) zp_memory_wipe_in_child();
    return result;
}
