#include "features/sample/clocks.h"

#include "base/memory.h"
#include "base/settings.h"
#include "core/cells/cells.h"
#include "core/process/linkage.h"
#include "core/process/pause.h"
#include "core/process/process.h"
#include "core/record/names.h"
#include "core/signal/signal.h"
#include "core/unwind/modules.h"
#include "core/unwind/stack.h"
#include "features/calls/elapsed.h"
#include "features/footprint/footprint.h"
#include "features/history/history.h"
#include "features/sample/cost.h"
#include "features/sample/deep_stacks.h"
#include "features/schedule/schedule.h"
#include "machine/context.h"
#include "machine/probes.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>

/* The calling thread's user + system time and its user time, as the kernel's tick counts them. */
#define CLOCK_THREAD_TICKED_TOTAL ((clockid_t)-4)
#define CLOCK_THREAD_TICKED_USER ((clockid_t)-3)

#define BUSY_CHILD_NS (10 * ZP_NS_PER_MS)
#define LATE_TICK_NS (40 * ZP_NS_PER_MS)
#define LONGEST_TICK_NS (10 * (int64_t)ZP_NS_PER_MS)
#define SIGNALS_UNTIL_SLOW 16
#define SLOW_TICK_NS (100 * ZP_NS_PER_MS)
#define TICKS_PER_NAME 32

enum { SAMPLING_TIMER, WAKING_TIMER };
static const char timer_tags[2];

typedef struct {
    bool has_timer, has_tried_perf, is_held;
    int timer;
    /* The number that its perf event had, plus 1. The last signal may come after it is closed. */
    int perf_fd;
    void *perf_page;
    uint64_t cpu_ns, user_ns, kernel_ns; /* the thread's clocks, as last read */
    int64_t uncharged_ns;                /* see weight_of_tick */
    uint64_t sample_count, tick_count;
    zp_last_walk last_walk;
    zp_sample_cost cost;
    zp_preemption preemption;
    /* The CPU time that passed in pauses; during one, the complement of the time outside them. */
    _Atomic int64_t pause_ns;
    _Atomic uint32_t paused_signals; /* in a row */
} thread_clocks;

static zp_thread_part part;

/* Set while a forked child has a waking timer, and holds its id plus 1. */
static _Atomic int waking_timer;

static thread_clocks *clocks_of(const zp_thread *thread) {
    return zp_part_of(thread, part);
}

bool zp_clocks_start(void) {
    return zp_thread_add_part(&part, sizeof(thread_clocks));
}

static struct timespec duration_of(uint64_t ns) {
    return (struct timespec){(time_t)(ns / ZP_NS_PER_S), (long)(ns % ZP_NS_PER_S)};
}

static bool create_timer(int purpose, int *timer) {
    struct sigevent event = {.sigev_value.sival_ptr = (void *)&timer_tags[purpose],
                             .sigev_signo = ZP_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID,
                             ._sigev_un._tid = (pid_t)zp_syscall(SYS_gettid)};
    return zp_syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, timer) == 0;
}

static void set_timer(int timer, uint64_t first_ns, uint64_t interval_ns) {
    struct itimerspec schedule = {duration_of(interval_ns), duration_of(first_ns)};
    zp_syscall(SYS_timer_settime, timer, 0, &schedule, NULL);
}

/* Beside perf the timer must see every tick, to tell which of them were in the kernel. */
static void run_timer_after(const thread_clocks *clocks, uint64_t first_ns) {
    uint64_t period_ns = zp_settings.period_ns;
    if (clocks->perf_page && period_ns > ZP_NS_PER_MS) period_ns = ZP_NS_PER_MS;
    set_timer(clocks->timer, first_ns, period_ns);
}

static void run_timer(const thread_clocks *clocks) {
    run_timer_after(clocks, ZP_NS_PER_MS / 20);
}

void zp_clocks_put_off(zp_thread *thread) {
    const thread_clocks *clocks = clocks_of(thread);
    if (clocks->has_timer && !clocks->is_held) run_timer_after(clocks, 2 * ZP_NS_PER_MS);
}

static long open_perf_event(uint64_t config, uint64_t period_ns) {
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = config,
                                         .sample_period = period_ns,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    return zp_syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

zp_clock zp_clocks_expected(void) {
    if (!zp_settings.period_ns) return ZP_CLOCK_NONE;
    if (zp_settings.avoids_perf) return ZP_CLOCK_TIMER;
    /* The kernel checks permission before it finds that there is no such event. */
    return open_perf_event(UINT32_MAX, zp_settings.period_ns) == -ENOENT ? ZP_CLOCK_PERF
                                                                         : ZP_CLOCK_TIMER;
}

/* The mapped page keeps the event alive, so the program can close any descriptor it likes. */
static void *map_perf_event(const zp_thread *thread) {
    long fd =
        open_perf_event(PERF_COUNT_SW_TASK_CLOCK, zp_sample_period_ns(&clocks_of(thread)->cost));
    if (fd < 0) return NULL;
    clocks_of(thread)->perf_fd = (int)fd + 1;
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)thread->tid};
    bool signals = zp_syscall(SYS_fcntl, fd, F_SETSIG, ZP_SIGNAL) == 0 &&
                   zp_syscall(SYS_fcntl, fd, F_SETOWN_EX, &owner) == 0 &&
                   zp_syscall(SYS_fcntl, fd, F_SETFL, O_ASYNC) == 0;
    void *page = signals ? zp_mmap(NULL, ZP_PAGE_BYTES, PROT_READ, MAP_SHARED, fd) : NULL;
    zp_syscall(SYS_close, fd);
    return page;
}

static void read_ticked_clocks(thread_clocks *clocks) {
    clocks->user_ns = zp_clock_ns(CLOCK_THREAD_TICKED_USER);
    uint64_t total_ns = zp_clock_ns(CLOCK_THREAD_TICKED_TOTAL);
    clocks->kernel_ns = total_ns > clocks->user_ns ? total_ns - clocks->user_ns : 0;
}

static void start_perf(zp_thread *thread) {
    thread_clocks *clocks = clocks_of(thread);
    clocks->has_tried_perf = true;
    if (zp_recording.header->clock != ZP_CLOCK_PERF) return;
    clocks->perf_page = map_perf_event(thread);
    if (!clocks->perf_page) zp_count_loss(ZP_LOSS_THREADS_WITHOUT_PERF);
    run_timer(clocks);
}

static void stop_perf(thread_clocks *clocks) {
    if (clocks->perf_page) zp_syscall(SYS_munmap, clocks->perf_page, ZP_PAGE_BYTES);
    clocks->perf_page = NULL;
    clocks->has_tried_perf = false;
}

/* The calling thread's CPU time outside pauses. */
static uint64_t recorded_cpu_ns(const thread_clocks *clocks) {
    int64_t pause_ns = clocks->pause_ns;
    return pause_ns < 0 ? (uint64_t)~pause_ns : zp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - pause_ns;
}

/* Any thread may call it. */
static void follow_pause(void *slot, bool is_paused) {
    zp_thread *thread = slot;
    thread_clocks *clocks = clocks_of(thread);
    int64_t before = clocks->pause_ns;
    if ((before < 0) == is_paused) return;
    int64_t rest_ns =
        (int64_t)zp_clock_ns(ZP_CLOCK_OF_THREAD(thread->tid)) - (is_paused ? before : ~before);
    if (rest_ns < 0) return; /* it has ended */
    atomic_compare_exchange_strong(&clocks->pause_ns, &before, is_paused ? ~rest_ns : rest_ns);
    if (!is_paused && atomic_exchange(&clocks->paused_signals, 0) >= SIGNALS_UNTIL_SLOW &&
        clocks->has_timer && !clocks->is_held)
        run_timer(clocks);
}

void zp_clocks_pause(bool is_paused) {
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        zp_thread *thread = zp_thread_in_slot(slot);
        if (zp_is_recording(thread)) follow_pause(thread, is_paused);
    }
}

static void on_paused_signal(thread_clocks *clocks) {
    zp_recording.header->last_monotonic_ns = zp_clock_ns(CLOCK_MONOTONIC);
    read_ticked_clocks(clocks);
    if (++clocks->paused_signals < SIGNALS_UNTIL_SLOW) return;
    stop_perf(clocks);
    set_timer(clocks->timer, SLOW_TICK_NS, SLOW_TICK_NS);
    /* Another thread may just have ended the pause. */
    if (!clocks->paused_signals) run_timer(clocks);
}

/* Returns the CPU time since the last call. */
static uint64_t account_cpu(zp_thread *thread) {
    uint64_t now_ns = recorded_cpu_ns(clocks_of(thread));
    uint64_t spent_ns = now_ns > clocks_of(thread)->cpu_ns ? now_ns - clocks_of(thread)->cpu_ns : 0;
    clocks_of(thread)->cpu_ns += spent_ns;
    zp_recording.threads[thread->entry].cpu_ns += spent_ns;
    return spent_ns;
}

static void start_timer(zp_thread *thread) {
    thread_clocks *clocks = clocks_of(thread);
    /* A child's clock began at the fork. The first thread's also counts the loader, and whatever
     * ran before an exec. */
    bool is_new = thread->start.function || zp_recording.header->flags & ZP_RECORDING_FORKED;
    *clocks = (thread_clocks){.cpu_ns = is_new ? 0 : zp_clock_ns(CLOCK_THREAD_CPUTIME_ID)};
    if (zp_is_paused()) clocks->pause_ns = ~(int64_t)clocks->cpu_ns;
    int waking = atomic_exchange(&waking_timer, 0);
    if (waking) zp_syscall(SYS_timer_delete, waking - 1);
    if (!zp_settings.period_ns) return;
    clocks->has_timer = create_timer(SAMPLING_TIMER, &clocks->timer);
    if (clocks->has_timer)
        run_timer(clocks);
    else
        zp_count_loss(ZP_LOSS_THREADS_UNSAMPLED);
}

void zp_clocks_begin_thread(zp_thread *thread) {
    start_timer(thread);
    zp_pause_catch_up(follow_pause, thread);
}

void zp_clocks_wake_when_busy(void) {
    if (zp_settings.is_attached) return;
    int timer = 0;
    waking_timer = zp_settings.period_ns && create_timer(WAKING_TIMER, &timer) ? timer + 1 : 0;
    if (waking_timer) set_timer(timer, BUSY_CHILD_NS, 0);
}

void zp_clocks_give_back(zp_thread *thread) {
    thread_clocks *clocks = clocks_of(thread);
    if (clocks->has_timer) zp_syscall(SYS_timer_delete, clocks->timer);
    clocks->has_timer = false;
    stop_perf(clocks);
}

static void note_held_time(uint64_t spent_ns) {
    if (spent_ns > LATE_TICK_NS)
        zp_recording.header->losses[ZP_LOSS_SAMPLING_BLOCKED_MS] += spent_ns / ZP_NS_PER_MS;
}

void zp_clocks_retire_thread(zp_thread *thread) {
    thread_clocks *clocks = clocks_of(thread);
    bool was_sampled = clocks->has_timer && !clocks->is_held;
    zp_clocks_give_back(thread);
    uint64_t spent_ns = account_cpu(thread);
    if (clocks->is_held) note_held_time(spent_ns);
    zp_calls_note_preemption(thread, &clocks->preemption, clocks->cpu_ns);
    if (!was_sampled || zp_is_paused() || clocks->sample_count || !thread->start.function) return;
    /* Too short to meet a tick: all that is known is its function. */
    zp_path_id path = zp_path_of_address(ZP_PATH_ROOT, (uintptr_t)thread->start.function);
    zp_recording.cells[zp_cell_on_path(thread, path, ZP_CELL_SAMPLE, 0)].sample.direct_ns +=
        spent_ns;
}

void zp_clocks_close(zp_ending ending) {
    if (ending != ZP_ENDING_EXEC && zp_is_recording(zp_self)) zp_clocks_retire_thread(zp_self);
    /* A thread's name is otherwise read only now and then, at a tick. */
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        const zp_thread *thread = zp_thread_in_slot(slot);
        if (thread && clocks_of(thread)->has_timer) zp_thread_note_name(thread);
    }
}

void zp_clocks_hold(zp_thread *thread, bool is_held) {
    thread_clocks *clocks = clocks_of(thread);
    if (!clocks->has_timer || clocks->is_held == is_held) return;
    if (is_held) {
        clocks->is_held = true;
        set_timer(clocks->timer, 0, 0);
        stop_perf(clocks);
    } else {
        note_held_time(account_cpu(thread));
        clocks->is_held = false;
        run_timer(clocks);
    }
}

/* Only timed calls are worth the search for a probe: they have no other way to leave it out. */
static bool is_own_code(const zp_thread *thread, uintptr_t pc) {
    if (zp_is_agent_code(pc)) return true;
    const zp_module *module = thread->call_clock ? zp_module_at(pc) : NULL;
    return module && zp_code_is_copy_probe(zp_module_code(module, pc), pc);
}

static uint32_t cell_on(zp_thread *thread, zp_path_id path) {
    if (thread->is_locked) return thread->own_time_cell;
    return zp_cell_on_path(thread, path, ZP_CELL_SAMPLE, zp_calls_charged_node(thread));
}

static uint32_t interrupted_cell(zp_thread *thread, const ucontext_t *context) {
    zp_last_walk *last = &clocks_of(thread)->last_walk;
    uintptr_t sp = zp_context_sp(context);
    if (zp_last_walk_reuse(last, sp)) return last->cell;
    zp_path_id path = ZP_PATH_ZPROF;
    size_t depth = 0;
    if (!zp_thread_lock(thread)) return thread->own_time_cell;
    uint64_t start_ticks = zp_read_ticks();
    if (!is_own_code(thread, zp_context_pc(context)))
        path = zp_path_interrupted(thread, context, &depth);
    zp_thread_unlock(thread);
    uint64_t ticks = zp_read_ticks() - start_ticks;
    *last = zp_last_walk_of(thread, cell_on(thread, path), sp, depth, ticks);
    return last->cell;
}

static zp_sample_counters *take_sample(zp_thread *thread, const ucontext_t *context) {
    zp_sample_counters *counters = &zp_recording.cells[interrupted_cell(thread, context)].sample;
    counters->count++;
    clocks_of(thread)->sample_count++;
    return counters;
}

/* The period holds the cost of the sample before it, which is not the program's. */
static void on_perf_sample(zp_thread *thread, const ucontext_t *context) {
    const zp_sample_cost *cost = &clocks_of(thread)->cost;
    uint64_t period_ns = zp_sample_period_ns(cost), most_ns = period_ns - period_ns / 8;
    uint64_t own_ns = cost->mean_ns < most_ns ? cost->mean_ns : most_ns;
    if (zp_sample_cost_has_stayed(cost)) own_ns = period_ns;
    take_sample(thread, context)->direct_ns += period_ns - own_ns;
    if (own_ns) zp_recording.cells[cell_on(thread, ZP_PATH_ZPROF)].sample.direct_ns += own_ns;
}

/* Returns the time that this tick stands for if it caught the thread in the kernel, else 0. The
 * kernel charged the tick to user or to system time, which shows page faults too. Where it keeps
 * finer accounts, the registers tell whether the thread was in a system call. */
static uint64_t kernel_share_ns(thread_clocks *clocks, const ucontext_t *context) {
    uint64_t user_before_ns = clocks->user_ns, kernel_before_ns = clocks->kernel_ns;
    read_ticked_clocks(clocks);
    bool was_in_kernel =
        clocks->user_ns == user_before_ns || zp_context_is_after_system_call(context);
    return was_in_kernel && clocks->kernel_ns > kernel_before_ns
               ? clocks->kernel_ns - kernel_before_ns
               : 0;
}

/* A tick that is this late, with the thread in user mode meanwhile, found its signal blocked. */
static bool is_late(const thread_clocks *clocks, uint64_t spent_ns) {
    uint64_t late_ns = LATE_TICK_NS + 2 * zp_settings.period_ns;
    return spent_ns > late_ns && zp_clock_ns(CLOCK_THREAD_TICKED_USER) > clocks->user_ns + late_ns;
}

/* A tick in a system call is signalled when the call returns. Weighed by the time since the last
 * signal, the call would gain its own tail at the cost of whatever ran next. So without perf a
 * sample weighs the ticks that it stands for, as far as the sum stays near the exact time. */
static uint64_t weight_of_tick(thread_clocks *clocks, uint64_t spent_ns) {
    uint64_t ticked_before_ns = clocks->user_ns + clocks->kernel_ns;
    read_ticked_clocks(clocks);
    int64_t due_ns = clocks->uncharged_ns + (int64_t)spent_ns;
    int64_t left_ns = due_ns - (int64_t)(clocks->user_ns + clocks->kernel_ns - ticked_before_ns);
    if (left_ns > LONGEST_TICK_NS) left_ns = LONGEST_TICK_NS;
    if (left_ns < -LONGEST_TICK_NS) left_ns = -LONGEST_TICK_NS;
    clocks->uncharged_ns = left_ns < due_ns ? left_ns : due_ns;
    return (uint64_t)(due_ns - clocks->uncharged_ns);
}

static void on_tick(zp_thread *thread, const ucontext_t *context) {
    thread_clocks *clocks = clocks_of(thread);
    uint64_t spent_ns = account_cpu(thread);
    bool was_blocked = is_late(clocks, spent_ns);
    if (was_blocked)
        zp_recording.header->losses[ZP_LOSS_SAMPLING_BLOCKED_MS] += spent_ns / ZP_NS_PER_MS;
    uint64_t now_ns = zp_clock_ns(CLOCK_MONOTONIC);
    zp_recording.header->last_monotonic_ns = now_ns;
    zp_history_tick(now_ns);
    zp_footprint_tick(now_ns);
    if (clocks->tick_count++ % TICKS_PER_NAME == 0) {
        zp_thread_note_name(thread);
        zp_schedule_read(thread);
        zp_calls_note_preemption(thread, &clocks->preemption, clocks->cpu_ns);
    }
    /* Perf's samples were blocked too, so such a tick carries its time with either clock. */
    if (clocks->perf_page && !was_blocked) {
        uint64_t kernel_ns = kernel_share_ns(clocks, context);
        if (kernel_ns) take_sample(thread, context)->kernel_ns += kernel_ns;
        if (zp_sample_cost_slow_down(&clocks->cost)) stop_perf(clocks); /* until the next tick */
        return;
    }
    if (clocks->has_tried_perf && !clocks->perf_page) {
        take_sample(thread, context)->direct_ns += weight_of_tick(clocks, spent_ns);
        return;
    }
    take_sample(thread, context)->direct_ns += spent_ns;
    if (!clocks->has_tried_perf) start_perf(thread);
    read_ticked_clocks(clocks);
}

bool zp_clocks_take_signal(const siginfo_t *info, ucontext_t *context) {
    bool is_timer = info->si_code == SI_TIMER;
    if (is_timer && info->si_ptr == &timer_tags[WAKING_TIMER]) {
        zp_thread *child = zp_thread_recording();
        if (child && clocks_of(child)->has_timer && !zp_is_paused()) on_tick(child, context);
        return true;
    }
    zp_thread *thread = zp_self;
    thread_clocks *clocks = thread ? clocks_of(thread) : NULL;
    if (is_timer ? info->si_ptr != &timer_tags[SAMPLING_TIMER]
                 : info->si_code != POLL_IN || !clocks || info->si_fd + 1 != clocks->perf_fd)
        return false;
    if (!zp_is_recording(thread) || !clocks->has_timer || clocks->is_held) return true;
    if (clocks->pause_ns < 0) {
        on_paused_signal(clocks);
        return true;
    }
    (is_timer ? on_tick : on_perf_sample)(thread, context);
    zp_sample_cost_measure(&clocks->cost, !is_timer);
    return true;
}
