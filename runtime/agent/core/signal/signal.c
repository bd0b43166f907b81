#include "core/signal/signal.h"

#include "core/process/process.h"
#include "libc/private.h"

#include <errno.h>

#define BIT ZP_SIGNAL_BIT(ZP_SIGNAL)

/* An alternate stack smaller than this may have no room for a sample on top of its handler. */
#define ROOMY_STACK_BYTES ((size_t)64 << 10)

static bool is_shared;
static _Atomic bool has_small_stack;
static struct sigaction program_action;
/* The signals to whose action's mask the agent has added its own. */
static _Atomic uint64_t shielded;

bool zp_signal_is_shared(void) {
    return is_shared;
}

static uint64_t *word_of(sigset_t *set) {
    return (uint64_t *)set;
}

static bool has_signal(const sigset_t *set) {
    return *(const uint64_t *)set & BIT;
}

static zp_thread *recording_thread(void) {
    return zp_self && zp_self->is_recording ? zp_self : NULL;
}

static void set_blocked(bool blocked) {
    zp_local.blocks_signal = blocked;
    if (recording_thread()) zp_self->wants_signal = !blocked;
}

static void set_held(bool held) {
    zp_local.holds_signal = held;
    if (recording_thread()) zp_self->holds_signal = held;
    if (recording_thread()) zp_features_hold_signal(zp_self, held);
}

static bool has_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void run_program_action(siginfo_t *info, ucontext_t *context) {
    struct sigaction action = program_action;
    if (!has_handler(&action)) return;
    if (action.sa_flags & SA_RESETHAND) program_action.sa_handler = SIG_DFL;
    uint64_t mask = *word_of(&context->uc_sigmask) | *word_of(&action.sa_mask);
    zp_change_signal_mask(SIG_SETMASK, action.sa_flags & SA_NODEFER ? mask : mask | BIT);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(ZP_SIGNAL, info, context);
    else
        action.sa_handler(ZP_SIGNAL);
}

static bool has_willing_thread(void) {
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        const zp_thread *thread = zp_thread_in_slot(slot);
        if (thread && thread->is_recording && thread->wants_signal) return true;
    }
    return false;
}

static bool is_pending(void) {
    uint64_t pending = 0;
    zp_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return pending & BIT;
}

/* One of the program's that is taken here merges with the one in hand, as pending signals do. */
static void take_pending_signals(ucontext_t *context) {
    const uint64_t signals = BIT;
    const struct timespec no_wait = {0};
    siginfo_t info;
    while (zp_syscall(SYS_rt_sigtimedwait, &signals, &info, &no_wait, sizeof signals) > 0 &&
           zp_features_take_signal(&info, context))
        continue;
}

/* Queues the signal again while this thread has it blocked, so that the kernel picks another. */
static void pass_on(siginfo_t *info, ucontext_t *context) {
    const struct timespec moment = {.tv_nsec = ZP_NS_PER_MS / 10};
    const unsigned patience = 200;
    long tid = zp_syscall(SYS_gettid);
    set_held(true);
    take_pending_signals(context);
    if (info->si_code == SI_TKILL) {
        zp_syscall(SYS_rt_tgsigqueueinfo, zp_syscall(SYS_getpid), tid, ZP_SIGNAL, info);
    } else {
        zp_syscall(SYS_rt_sigqueueinfo, tid, ZP_SIGNAL, info);
        for (unsigned i = 0; i < patience && is_pending() && has_willing_thread(); i++)
            zp_syscall(SYS_nanosleep, &moment, NULL);
    }
    if (is_pending())
        *word_of(&context->uc_sigmask) |= BIT;
    else
        set_held(false);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)number;
    int host_errno = errno;
    bool is_ours = zp_features_take_signal(info, context);
    errno = host_errno;
    if (is_ours) return;
    /* One that arrives while held was let in by sigsuspend or the like. */
    if (zp_local.blocks_signal && !zp_local.holds_signal)
        pass_on(info, context);
    else
        run_program_action(info, context);
}

/* No clock interrupts a system call, so these flags matter only for the program's own signals. */
static int install_handler(struct sigaction *old) {
    int flags = has_handler(&program_action) ? program_action.sa_flags : SA_RESTART;
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | (flags & (SA_RESTART | SA_ONSTACK))};
    *word_of(&action.sa_mask) = ZP_ALL_SIGNALS;
    return __sigaction(ZP_SIGNAL, &action, old);
}

uint64_t zp_signal_inherit_mask(uint64_t mask, bool creator_blocks) {
    if (!is_shared) return mask;
    zp_local.blocks_signal = creator_blocks || mask & BIT;
    return mask & ~BIT;
}

void zp_signal_start(void) {
    is_shared = install_handler(&program_action) == 0;
    zp_change_signal_mask(SIG_SETMASK,
                          zp_signal_inherit_mask(zp_change_signal_mask(SIG_BLOCK, 0), false));
}

static int change_other_action(zp_action_function *real, int number, const struct sigaction *action,
                               struct sigaction *old) {
    struct sigaction changed;
    bool shields =
        has_small_stack && action && action->sa_flags & SA_ONSTACK && !has_signal(&action->sa_mask);
    if (shields) {
        changed = *action;
        *word_of(&changed.sa_mask) |= BIT;
    }
    if (real(number, shields ? &changed : action, old) != 0) return -1;
    uint64_t bit = ZP_SIGNAL_BIT(number);
    bool was_shielded = shielded & bit;
    if (old && was_shielded) *word_of(&old->sa_mask) &= ~BIT;
    if (action && shields != was_shielded && !zp_process_is_vfork_child()) shielded ^= bit;
    return 0;
}

void zp_signal_note_stack(const stack_t *stack) {
    if (!stack || stack->ss_flags & SS_DISABLE || stack->ss_size >= ROOMY_STACK_BYTES ||
        zp_process_is_vfork_child() || atomic_exchange(&has_small_stack, true))
        return;
    int host_errno = errno;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (number != ZP_SIGNAL && __sigaction(number, NULL, &action) == 0 &&
            action.sa_flags & SA_ONSTACK)
            change_other_action(__sigaction, number, &action, NULL);
    }
    errno = host_errno;
}

int zp_signal_change_action(zp_action_function *real, int number, const struct sigaction *action,
                            struct sigaction *old) {
    if (number != ZP_SIGNAL) return change_other_action(real, number, action, old);
    if (zp_process_is_vfork_child()) return real(number, action, old);
    uint64_t mask = zp_change_signal_mask(SIG_SETMASK, ZP_ALL_SIGNALS);
    struct sigaction previous = program_action;
    if (action) {
        program_action = *action;
        install_handler(NULL);
    }
    zp_change_signal_mask(SIG_SETMASK, mask);
    if (old) *old = previous;
    return 0;
}

static void release_hold(void) {
    set_held(false);
    zp_change_signal_mask(SIG_UNBLOCK, BIT);
}

int zp_signal_change_mask(zp_mask_function *real, int how, const sigset_t *signals, sigset_t *old) {
    bool was_blocked = zp_local.blocks_signal, is_named = signals && has_signal(signals);
    bool blocks = is_named && how != SIG_UNBLOCK;
    bool unblocks = signals && (how == SIG_SETMASK ? !is_named : how == SIG_UNBLOCK && is_named);
    if (((blocks && !was_blocked) || (unblocks && was_blocked)) && zp_process_is_vfork_child())
        return real(how, signals, old);

    sigset_t changed;
    /* If the kernel blocks it already, this is a handler, and the kernel will restore the mask. */
    if (blocks && !(zp_change_signal_mask(SIG_BLOCK, 0) & BIT)) {
        changed = *signals;
        *word_of(&changed) &= ~BIT;
        signals = &changed;
        if (how == SIG_BLOCK || how == SIG_SETMASK) set_blocked(true);
    }
    if (unblocks) set_blocked(false);
    int result = real(how, signals, old);
    if (result == 0 && old && was_blocked) *word_of(old) |= BIT;
    if (zp_local.holds_signal && (unblocks || !is_pending())) release_hold();
    return result;
}

/* Blocks the signal at a moment when no request to stop can be on its way. A wait for the signal
 * would hand that to the program. */
static void block_between_requests(void) {
    const struct timespec moment = {.tv_nsec = ZP_NS_PER_MS / 2};
    for (;;) {
        /* A snapshot sets the flag before it reads any thread's mask. */
        uint64_t mask = zp_change_signal_mask(SIG_BLOCK, BIT);
        if (!zp_process->is_signalling_threads) return;
        zp_change_signal_mask(SIG_SETMASK, mask);
        zp_syscall(SYS_nanosleep, &moment, NULL);
    }
}

void zp_signal_begin_wait(bool takes_signal) {
    if (!zp_local.blocks_signal) return;
    bool is_own_process = !zp_process_is_vfork_child();
    /* The clocks stop first, so that none of their signals is left pending for the program. */
    if (is_own_process && recording_thread()) zp_features_hold_signal(zp_self, true);
    block_between_requests();
    if (!is_own_process) return;
    set_held(true);
    if (recording_thread()) zp_self->wants_signal = takes_signal;
}

void zp_signal_end_wait(void) {
    if (!zp_local.blocks_signal || !zp_local.holds_signal) return;
    set_blocked(true);
    if (!is_pending()) release_hold();
}
