#include "features/snapshot/stop.h"

#include "abi/attach.h"
#include "base/text.h"
#include "core/process/process.h"
#include "core/signal/signal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>

#define POLL_NS (ZP_NS_PER_MS / 2)
/* After this, a thread that sleeps with the signal pending is in vfork or waits for a disk. */
#define DEEP_SLEEP_NS (50 * ZP_NS_PER_MS)
#define TIMEOUT_NS (3 * ZP_NS_PER_S)

enum { UNASKED, ASKED, ANSWERING, SETTLED };

/* The world that was last stopped. A request may be delivered long after it was given up. */
static _Atomic(zp_world *) known_world;

static struct {
    const zp_control_thread *threads;
    size_t count;
} held;

/* The kernel keeps these two pointers for each thread. */
static void add_kernel_words(zp_stopped_thread *thread, const ucontext_t *context) {
    stack_t signal_stack = {0};
    uintptr_t robust_list = 0;
    zp_syscall(SYS_sigaltstack, NULL, &signal_stack);
    if (!signal_stack.ss_sp && context) signal_stack = context->uc_stack; /* SS_AUTODISARM */
    zp_syscall(SYS_get_robust_list, 0, &robust_list, &(size_t){0});
    thread->registers[thread->register_count++] = (uintptr_t)signal_stack.ss_sp;
    thread->registers[thread->register_count++] = robust_list;
}

static void describe_self(zp_stopped_thread *thread, const ucontext_t *context) {
    thread->register_count =
        context ? zp_context_live_words(context, thread->registers, &thread->sp) : 0;
    thread->tp = (uintptr_t)__builtin_thread_pointer();
    thread->registers[thread->register_count++] = thread->tp;
    add_kernel_words(thread, context);
}

static void park(zp_world *world, zp_stopped_thread *thread, const ucontext_t *context) {
    uint32_t round = world->round, state = ASKED;
    if (!atomic_compare_exchange_strong(&thread->state, &state, ANSWERING)) return;
    describe_self(thread, context);
    thread->state = SETTLED;
    if (++world->answer_count + 1 >= world->count)
        zp_syscall(SYS_futex, &world->answer_count, FUTEX_WAKE_PRIVATE, 1);
    while (world->round == round) zp_syscall(SYS_futex, &world->round, FUTEX_WAIT_PRIVATE, round);
}

bool zp_world_take_signal(const siginfo_t *info, ucontext_t *context) {
    zp_world *world = known_world;
    zp_stopped_thread *thread = info->si_ptr;
    if (!world || info->si_code != SI_QUEUE ||
        (uintptr_t)thread - (uintptr_t)world->threads >= sizeof world->threads)
        return false;
    world->parked_count++;
    bool is_current = thread->tid == zp_syscall(SYS_gettid);
    zp_system_call call = is_current ? thread->call : (zp_system_call){0};
    if (is_current) park(world, thread, context);
    world->parked_count--;
    zp_system_call_restart(context, &call);
    return true;
}

static bool add_thread(zp_world *world, uint32_t tid, size_t *hint) {
    /* The list comes in the same order each time. */
    for (size_t i = 0; i < world->count; i++, ++*hint)
        if (world->threads[*hint % world->count].tid == tid) return true;
    if (world->count == ZP_STOP_THREAD_LIMIT) return false;
    world->threads[world->count++] = (zp_stopped_thread){.tid = tid};
    return true;
}

/* Returns 0 or -errno. */
static long list_threads(zp_world *world) {
    long fd = zp_open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0);
    if (fd < 0) return fd;
    _Alignas(struct dirent64) char entries[4096];
    size_t hint = 0;
    long got;
    while ((got = zp_syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
        for (long at = 0; at < got; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            const char *name = ((struct dirent64 *)(entries + at))->d_name;
            uint32_t tid = (uint32_t)zp_parse_number(&name, 10);
            if (tid && !add_thread(world, tid, &hint)) got = -E2BIG;
        }
        if (got < 0) break;
    }
    zp_syscall(SYS_close, fd);
    return got;
}

typedef struct {
    bool has_ended, is_running;
    uint64_t mask, sleep_count;
} thread_status;

static uint64_t number_after(const char *text, const char *label, unsigned base) {
    const char *digits = strstr(text, label);
    if (!digits) return 0;
    digits += strlen(label);
    return zp_parse_number(&digits, base);
}

static thread_status status_of(uint32_t tid) {
    char text[4096];
    if (!zp_read_task_file(tid, "status", text, sizeof text))
        return (thread_status){
            .has_ended = zp_syscall(SYS_tgkill, zp_syscall(SYS_getpid), tid, 0) == -ESRCH};
    return (thread_status){.has_ended = strstr(text, "\nState:\tZ") || strstr(text, "\nState:\tX"),
                           .is_running = strstr(text, "\nState:\tR"),
                           .mask = number_after(text, "\nSigBlk:\t", 16),
                           .sleep_count = number_after(text, "\nvoluntary_ctxt_switches:\t", 10)};
}

/* Whether a thread that was found asleep cannot be asked to stop, and so has to be left as it is.
 * `before` was read first, perhaps in a handler that ended before the sleep began. And in the
 * program's threads, libc and the agent block signals only for a moment, even if they sleep. */
static bool sleeps_with_signal_blocked(uint32_t tid, thread_status before, uint64_t waited_ns) {
    if (!(before.mask & ZP_SIGNAL_BIT(ZP_SIGNAL))) return false;
    if (zp_mask_is_transient(before.mask) && waited_ns <= DEEP_SLEEP_NS && zp_thread_with_tid(tid))
        return false;
    thread_status now = status_of(tid);
    return !now.is_running && now.mask == before.mask && now.sleep_count == before.sleep_count;
}

/* io_uring and vhost start threads that never run the program's code. */
static bool is_kernel_worker(uint32_t tid) {
    enum { IO_WORKER = 0x10, USER_WORKER = 0x4000, FIELDS_FROM_NAME_TO_FLAGS = 7 };
    char text[256];
    const char *field = text + zp_read_task_file(tid, "stat", text, sizeof text);
    while (field > text && *field != ')') field--;
    for (int spaces = 0; *field && spaces < FIELDS_FROM_NAME_TO_FLAGS; field++)
        spaces += *field == ' ';
    return zp_parse_number(&field, 10) & (IO_WORKER | USER_WORKER);
}

/* Such a call would hand the signal to the program. */
static bool awaits_signal(const zp_system_call *call) {
    uintptr_t set = call->arguments[0];
    return call->pc && call->number == SYS_rt_sigtimedwait && zp_is_readable(set) &&
           *(const uint64_t *)set & ZP_SIGNAL_BIT(ZP_SIGNAL);
}

static void settle_without_answer(zp_world *world, zp_stopped_thread *thread, uint32_t state,
                                  zp_system_call call) {
    if (!atomic_compare_exchange_strong(&thread->state, &state, SETTLED)) return;
    thread->sp = call.sp;
    thread->register_count = call.pc ? 6 : 0;
    memcpy(thread->registers, call.arguments, sizeof call.arguments);
    world->answer_count++;
}

static void send_request(zp_stopped_thread *thread) {
    siginfo_t info = {.si_signo = ZP_SIGNAL, .si_code = SI_QUEUE};
    info.si_ptr = thread;
    zp_syscall(SYS_rt_tgsigqueueinfo, zp_syscall(SYS_getpid), thread->tid, ZP_SIGNAL, &info);
}

void zp_world_note_held(const zp_control_thread *threads, size_t count) {
    held.threads = threads;
    held.count = count;
}

static bool describe_if_held(zp_stopped_thread *thread) {
    const zp_control_thread *known = held.threads;
    size_t left = held.count;
    for (; left && known->tid != thread->tid; left--) known++;
    if (!left) return false;
    /* What does not fit beside tp is the zeros that stand for a larger processor's registers. */
    thread->register_count =
        zp_smaller(sizeof known->registers / sizeof *known->registers, ZP_REGISTER_WORDS - 1);
    memcpy(thread->registers, known->registers, thread->register_count * sizeof *known->registers);
    thread->registers[thread->register_count++] = thread->tp = known->tp;
    thread->sp = known->sp - ZP_RED_ZONE_BYTES;
    thread->state = SETTLED;
    return true;
}

/* A request is lost if a sample's signal is pending, so it is repeated. */
static void pursue(zp_world *world, zp_stopped_thread *thread, uint64_t waited_ns) {
    uint32_t state = thread->state;
    if (state != UNASKED && state != ASKED) return;
    if (describe_if_held(thread)) {
        world->answer_count++;
        return;
    }
    thread_status status = status_of(thread->tid);
    bool blocks_signal = status.mask & ZP_SIGNAL_BIT(ZP_SIGNAL);
    status.has_ended |= blocks_signal && is_kernel_worker(thread->tid);
    zp_system_call call = status.has_ended ? (zp_system_call){0} : zp_system_call_of(thread->tid);
    /* On its way out of sigwait a thread shows neither that call nor its mask. */
    const zp_thread *slot = call.pc ? NULL : zp_thread_with_tid(thread->tid);
    bool is_deaf = call.pc && ((state == ASKED && waited_ns > DEEP_SLEEP_NS) ||
                               sleeps_with_signal_blocked(thread->tid, status, waited_ns));
    if (status.has_ended || awaits_signal(&call) || is_deaf) {
        settle_without_answer(world, thread, state, call);
    } else if (!blocks_signal && !(slot && slot->holds_signal)) {
        if (call.pc) thread->call = call;
        if (state == UNASKED) thread->state = ASKED;
        send_request(thread);
    }
}

static const zp_stopped_thread *find_straggler(const zp_world *world) {
    for (size_t i = 0; i < world->count; i++)
        if (world->threads[i].state != SETTLED) return &world->threads[i];
    return NULL;
}

/* Returns early if all have answered, and otherwise once answers have stopped coming. */
static void await_answers(zp_world *world) {
    const struct timespec poll = {.tv_nsec = POLL_NS};
    for (uint32_t seen = UINT32_MAX; seen != world->answer_count;) {
        seen = world->answer_count;
        if (seen + 1 >= world->count) return;
        zp_syscall(SYS_futex, &world->answer_count, FUTEX_WAIT_PRIVATE, seen, &poll);
    }
}

static void begin_round(zp_world *world, const ucontext_t *interrupted, uintptr_t sp) {
    /* A thread that has yet to wake from the last round would pass for one that sleeps. */
    uint64_t start_ns = zp_clock_ns(CLOCK_MONOTONIC);
    while (world->parked_count && zp_clock_ns(CLOCK_MONOTONIC) - start_ns < TIMEOUT_NS)
        zp_syscall(SYS_sched_yield);
    known_world = world;
    zp_process->is_signalling_threads = true;
    world->answer_count = 0;
    world->count = 1;
    world->threads[0] =
        (zp_stopped_thread){.tid = (uint32_t)zp_syscall(SYS_gettid), .state = SETTLED, .sp = sp};
    if (!describe_if_held(&world->threads[0])) describe_self(&world->threads[0], interrupted);
}

zp_snapshot_outcome zp_world_stop(zp_world *world, const ucontext_t *interrupted, uintptr_t sp) {
    begin_round(world, interrupted, sp);
    uint64_t start_ns = zp_clock_ns(CLOCK_MONOTONIC);
    /* Until all are stopped, one may start another. */
    for (bool were_stopped = true;; were_stopped = !find_straggler(world)) {
        long error = were_stopped ? list_threads(world) : 0;
        if (error) return (zp_snapshot_outcome){ZP_SNAPSHOT_FAULT_PROC, (uint32_t)-error};
        const zp_stopped_thread *straggler = find_straggler(world);
        if (!straggler && were_stopped) return (zp_snapshot_outcome){0};
        uint64_t waited_ns = zp_clock_ns(CLOCK_MONOTONIC) - start_ns;
        if (straggler && waited_ns > TIMEOUT_NS)
            return (zp_snapshot_outcome){ZP_SNAPSHOT_FAULT_THREAD, straggler->tid};
        for (size_t i = 0; i < world->count; i++) pursue(world, &world->threads[i], waited_ns);
        await_answers(world);
    }
}

void zp_world_resume(zp_world *world) {
    for (size_t i = 0; i < world->count; i++) {
        uint32_t state = ASKED;
        atomic_compare_exchange_strong(&world->threads[i].state, &state, SETTLED);
    }
    zp_process->is_signalling_threads = false;
    world->round++;
    zp_syscall(SYS_futex, &world->round, FUTEX_WAKE_PRIVATE, INT_MAX);
}
