#include "core/signal/signal.h"

#include "abi/attach.h"
#include "core/process/process.h"
#include "core/record/names.h"
#include "core/signal/go.h"
#include "core/signal/ignored.h"
#include "core/signal/system_call.h"
#include "libc/private.h"
#include "machine/context.h"

#include <errno.h>

#define BIT ZP_SIGNAL_BIT(ZP_SIGNAL)
/* Linux never sends this signal, so it is blocked only by a program that blocks nearly all. */
#define WITNESS ZP_SIGNAL_BIT(SIGSTKFLT)

/* An alternate stack smaller than this may have no room for a sample on top of its handler. */
#define ROOMY_STACK_BYTES ((size_t)64 << 10)

static bool is_shared;
static _Atomic bool has_small_stack;
static struct sigaction program_action;
static bool is_go_handler;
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

/* Whether the program has the signal blocked, given the mask that the kernel has. */
static bool is_blocked_under(uint64_t mask) {
    if (zp_local.holds_signal && mask & BIT) return zp_local.blocks_signal;
    if (zp_local.has_witness) return mask & WITNESS;
    return zp_local.blocks_signal && !(zp_local.holds_signal && has_handler(&program_action));
}

/* Takes note of changes to the mask that no hook saw. */
static void catch_up(uint64_t mask) {
    bool blocked = is_blocked_under(mask), has_lost_hold = zp_local.holds_signal && !(mask & BIT);
    if ((blocked == zp_local.blocks_signal && !has_lost_hold) || zp_process_is_vfork_child())
        return;
    set_blocked(blocked);
    if (has_lost_hold) set_held(false);
}

static bool may_be_blocked(void) {
    return zp_local.blocks_signal || zp_local.has_witness;
}

bool zp_signal_is_blocked(void) {
    return may_be_blocked() && is_blocked_under(zp_change_signal_mask(SIG_BLOCK, 0));
}

/* With no witness, only the kernel can tell when the program's handler may run again. */
static bool must_hold(void) {
    return zp_local.blocks_signal && !zp_local.has_witness && has_handler(&program_action);
}

/* Blocks the signal at a moment when no request to stop can be on its way. A wait for the signal
 * would hand that to the program. */
static void block_between_requests(void) {
    for (;;) {
        /* A snapshot sets the flag before it reads any thread's mask. */
        uint64_t mask = zp_change_signal_mask(SIG_BLOCK, BIT);
        if (!zp_process->is_signalling_threads || mask & BIT) return;
        zp_change_signal_mask(SIG_SETMASK, mask);
        zp_sleep_ns(ZP_NS_PER_MS / 2);
    }
}

static void hold(void) {
    /* The clocks stop first, so that none of their signals is left pending for the program. */
    if (recording_thread()) zp_features_hold_signal(zp_self, true);
    block_between_requests();
    set_held(true);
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
    const unsigned patience = 200;
    long tid = zp_syscall(SYS_gettid);
    set_held(true);
    take_pending_signals(context);
    if (info->si_code == SI_TKILL) {
        zp_syscall(SYS_rt_tgsigqueueinfo, zp_syscall(SYS_getpid), tid, ZP_SIGNAL, info);
    } else {
        zp_syscall(SYS_rt_sigqueueinfo, tid, ZP_SIGNAL, info);
        for (unsigned i = 0; i < patience && is_pending() && has_willing_thread(); i++)
            zp_sleep_ns(ZP_NS_PER_MS / 10);
    }
    if (is_pending())
        *word_of(&context->uc_sigmask) |= BIT;
    else
        set_held(false);
}

/* Whether the interrupted code has just unblocked the signal by name. */
static bool follows_unblocking(ucontext_t *context) {
    if (!zp_context_is_after_system_call(context) || zp_context_call_result(context)) return false;
    /* No other way of naming the signal would have let it in. */
    bool unblocks = ZP_CALL_KEEPS_FIRST_ARGUMENT
                        ? (int)*zp_context_call_argument(context, 0) == SIG_UNBLOCK
                        : zp_context_call_number(context) == SYS_rt_sigprocmask;
    return unblocks && *zp_context_call_argument(context, 3) == sizeof(uint64_t) &&
           zp_word_at(*zp_context_call_argument(context, 1)) & BIT;
}

static void take_signal(siginfo_t *info, ucontext_t *context) {
    int host_errno = errno;
    bool is_ours = zp_features_take_signal(info, context);
    /* Returning from any handler makes the kernel forget the sleep that it was about to resume. */
    if (is_ours && zp_context_cancel_restart(context))
        zp_system_call_restart(context, &(zp_system_call){0});
    errno = host_errno;
    if (is_ours && !is_go_handler) return;
    if (!is_ours && zp_local.holds_signal && follows_unblocking(context)) {
        zp_local.has_witness = false;
        set_blocked(false);
    }
    catch_up(*word_of(&context->uc_sigmask));
    /* One that arrives while held was let in by sigsuspend or the like. */
    if (!zp_local.blocks_signal || zp_local.holds_signal)
        run_program_action(info, context);
    else if (!is_ours)
        pass_on(info, context);
}

static void on_signal(int number, siginfo_t *info, void *interrupted) {
    (void)number;
    ucontext_t *context = interrupted;
    take_signal(info, context);
    /* The kernel clears this word and never reads it. It tells `zprof attach` that the frame is
     * over. */
    context->uc_link = context;
}

/* No clock interrupts a system call, so these flags matter only for the program's own signals. */
static int install_handler(struct sigaction *old) {
    int flags = has_handler(&program_action) ? program_action.sa_flags : SA_RESTART;
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | (flags & (SA_RESTART | SA_ONSTACK))};
    *word_of(&action.sa_mask) = ~zp_ignored_signals;
    return __sigaction(ZP_SIGNAL, &action, old);
}

/* Another thread may be doing the same, so it ends only when it has seen the right mask. */
static void update_handler_mask(void) {
    const uint64_t unblockable = ZP_SIGNAL_BIT(SIGKILL) | ZP_SIGNAL_BIT(SIGSTOP);
    struct sigaction now;
    while (__sigaction(ZP_SIGNAL, NULL, &now) == 0 && now.sa_sigaction == on_signal &&
           (*word_of(&now.sa_mask) | unblockable) != ~zp_ignored_signals &&
           install_handler(NULL) == 0)
        continue;
}

void zp_signal_note_handler(int number, sighandler_t handler) {
    if (is_shared && zp_ignored_signals_note(number, handler)) update_handler_mask();
}

uint64_t zp_signal_inherit_mask(uint64_t mask, bool creator_blocks) {
    if (!is_shared) return mask;
    set_blocked(creator_blocks || mask & BIT);
    zp_local.has_witness = zp_local.blocks_signal && mask & WITNESS;
    if (!must_hold()) return mask & ~BIT;
    set_held(true);
    return mask | BIT;
}

uint64_t zp_signal_take_over(uint64_t mask) {
    if (!(mask & BIT) || zp_mask_is_transient(mask) || zp_local.holds_signal) return mask;
    return zp_signal_inherit_mask(mask, true);
}

void zp_signal_share(void) {
    zp_ignored_signals_find();
    update_handler_mask();
    struct sigaction now;
    if (__sigaction(ZP_SIGNAL, NULL, &now) == 0 && now.sa_sigaction == on_signal) return;
    program_action = now;
    is_go_handler = has_handler(&now) && zp_is_go_code((void *)now.sa_handler);
    is_shared = install_handler(NULL) == 0;
}

void zp_signal_start(void) {
    zp_ignored_signals_find();
    is_shared = install_handler(&program_action) == 0;
    zp_change_signal_mask(SIG_SETMASK,
                          zp_signal_inherit_mask(zp_change_signal_mask(SIG_BLOCK, 0), false));
}

void zp_signal_note_if_taken(void) {
    struct sigaction action;
    if (is_shared && __sigaction(ZP_SIGNAL, NULL, &action) == 0 && action.sa_sigaction != on_signal)
        zp_record_note("the program took SIGURG with a bare system call, so no time was sampled "
                       "after that; use perf for its time");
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
    if (action) zp_signal_note_handler(number, action->sa_handler);
    if (number != ZP_SIGNAL) return change_other_action(real, number, action, old);
    if (zp_process_is_vfork_child()) return real(number, action, old);
    uint64_t mask = zp_block_signals();
    struct sigaction previous = program_action;
    if (action) {
        program_action = *action;
        is_go_handler = has_handler(action) && zp_is_go_code((void *)action->sa_handler);
        install_handler(NULL);
    }
    zp_change_signal_mask(SIG_SETMASK, mask);
    if (must_hold()) hold();
    if (old) *old = previous;
    return 0;
}

static void release_hold(void) {
    set_held(false);
    zp_change_signal_mask(SIG_UNBLOCK, BIT);
}

static uint64_t mask_after(uint64_t mask, int how, uint64_t signals) {
    return how == SIG_SETMASK ? signals : how == SIG_BLOCK ? mask | signals : mask & ~signals;
}

static int change_mask(zp_mask_function *real, int how, const sigset_t *signals, sigset_t *old,
                       bool is_bare) {
    uint64_t named = signals ? *(const uint64_t *)signals : 0;
    if (!signals) how = SIG_BLOCK;
    bool is_valid = how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK;
    bool blocks = named & BIT && how != SIG_UNBLOCK, unblocks = !mask_after(BIT, how, named & BIT);
    if (!is_valid || (!blocks && !may_be_blocked())) return real(how, signals, old);

    uint64_t before = zp_change_signal_mask(SIG_BLOCK, 0);
    catch_up(before);
    bool was_blocked = zp_local.blocks_signal;
    bool sees_witness = mask_after(before, how, named) & WITNESS;
    /* If the kernel blocks it already, this is a handler, and the kernel will restore the mask. */
    bool is_left_to_kernel = (before & BIT && !zp_local.holds_signal && !unblocks) ||
                             (is_bare && blocks && !has_handler(&program_action));
    bool will_block = blocks || (was_blocked && !unblocks);
    bool has_witness =
        will_block ? sees_witness && !(is_bare && blocks) : zp_local.has_witness && !sees_witness;
    bool changes = will_block != was_blocked || has_witness != zp_local.has_witness;
    if (changes && zp_process_is_vfork_child()) return real(how, signals, old);

    sigset_t changed = {0};
    if (!is_left_to_kernel) {
        zp_local.has_witness = has_witness;
        set_blocked(will_block);
        if (will_block && signals && how != SIG_UNBLOCK) {
            *word_of(&changed) = zp_local.holds_signal ? named | BIT : named & ~BIT;
            signals = &changed;
        }
    }
    int result = real(how, signals, old);
    if (result == 0 && old && was_blocked) *word_of(old) |= BIT;
    if (is_left_to_kernel) return result;
    /* A signal in between has seen the old mask. */
    set_blocked(will_block);
    if (must_hold())
        hold();
    else if (zp_local.holds_signal && (!will_block || !is_pending()))
        release_hold();
    return result;
}

int zp_signal_change_mask(zp_mask_function *real, int how, const sigset_t *signals, sigset_t *old) {
    return change_mask(real, how, signals, old, false);
}

int zp_signal_change_bare_mask(zp_mask_function *real, int how, const sigset_t *signals,
                               sigset_t *old) {
    return change_mask(real, how, signals, old, true);
}

bool zp_signal_begin_wait(bool takes_signal) {
    if (!zp_signal_is_blocked()) return false;
    if (zp_process_is_vfork_child()) {
        block_between_requests();
        return false;
    }
    set_blocked(true);
    hold();
    if (recording_thread()) zp_self->wants_signal = takes_signal;
    return true;
}

bool zp_signal_begin_wait_under(const sigset_t *mask) {
    return mask && has_handler(&program_action) && zp_is_readable((uintptr_t)mask) &&
           !has_signal(mask) && zp_signal_begin_wait(true);
}

void zp_signal_end_wait(void) {
    /* A handler that ran during the wait had another mask, and may have changed these. */
    set_blocked(true);
    set_held(true);
    if (!must_hold() && !is_pending()) release_hold();
}
