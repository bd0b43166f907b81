#include "features/attach/attach.h"

#include "abi/attach.h"
#include "base/memory.h"
#include "base/settings.h"
#include "core/process/process.h"
#include "core/record/recording.h"
#include "core/signal/signal.h"
#include "core/signal/system_call.h"
#include "features/attach/roots.h"
#include "features/sample/clocks.h"
#include "machine/context.h"

#include <errno.h>

#define WAKING_TIMER_LIMIT 65536
/* A waking timer repeats, since its signal is lost if it comes while zprof borrows the thread. */
#define WAKING_INTERVAL_NS ZP_NS_PER_MS
#define WATCH_INTERVAL_NS (200 * ZP_NS_PER_MS)

/* A timer is kept as its id plus 1, and its signal carries the address of that place. */
typedef _Atomic int timer_place;

static struct {
    _Atomic uint32_t count;
    timer_place places[WAKING_TIMER_LIMIT];
    _Atomic uint32_t heartbeat;
    _Atomic uint64_t heard_ns;
} * waking;

/* Without sampling a thread has no clock, so it gets a timer to watch the heartbeat by. */
static zp_thread_part watch_part;
static atomic_flag is_giving_back;

bool zp_attach_start(void) {
    if (!zp_settings.is_attached) return true;
    waking = zp_memory_map(sizeof *waking, ZP_WIPED_ON_FORK);
    return waking && zp_thread_add_part(&watch_part, sizeof(timer_place));
}

static void start_timer(timer_place *place, uint32_t tid, long interval_ns) {
    struct sigevent event = {.sigev_value.sival_ptr = (void *)place,
                             .sigev_signo = ZP_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID,
                             ._sigev_un._tid = (pid_t)tid};
    const struct itimerspec schedule = {{0, interval_ns}, {0, ZP_NS_PER_MS}};
    int timer = 0;
    long error = zp_syscall(SYS_timer_create, ZP_CLOCK_OF_THREAD(tid), &event, &timer);
    if (error == -EAGAIN) zp_count_loss(ZP_LOSS_THREADS_UNSAMPLED);
    if (error) return;
    *place = timer + 1;
    zp_syscall(SYS_timer_settime, timer, 0, &schedule, NULL);
}

static void delete_timer(timer_place *place) {
    int timer = atomic_exchange(place, 0);
    if (timer) zp_syscall(SYS_timer_delete, timer - 1);
}

void zp_attach_wake(uint32_t tid) {
    if (!zp_is_recording(zp_thread_with_tid(tid)) && waking->count < WAKING_TIMER_LIMIT)
        start_timer(&waking->places[waking->count++], tid, WAKING_INTERVAL_NS);
}

void zp_attach_begin_thread(zp_thread *thread) {
    if (!zp_settings.is_attached) return;
    if (!thread->start.function) zp_roots_find_own(thread);
    if (!zp_settings.period_ns)
        start_timer(zp_part_of(thread, watch_part), thread->tid, WATCH_INTERVAL_NS);
}

void zp_attach_vacate_slot(zp_thread *thread) {
    if (zp_settings.is_attached) delete_timer(zp_part_of(thread, watch_part));
}

static void stop_clocks(zp_thread *thread) {
    thread->is_recording = false;
    thread->quick_hooks = 0;
    zp_attach_vacate_slot(thread);
    zp_clocks_give_back(thread);
}

void zp_attach_give_back(void) {
    while (atomic_flag_test_and_set(&is_giving_back)) zp_syscall(SYS_sched_yield);
    for (uint32_t i = 0; waking && i < waking->count; i++) delete_timer(&waking->places[i]);
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++)
        if (zp_thread_in_slot(slot)) stop_clocks(zp_thread_in_slot(slot));
    atomic_flag_clear(&is_giving_back);
}

void zp_attach_forget_timers(void) {
    atomic_flag_clear(&is_giving_back);
}

static bool is_abandoned(void) {
    const zp_recording_header *header = zp_recording.header;
    uint64_t heard_ns = waking->heard_ns, now_ns = zp_clock_ns(CLOCK_MONOTONIC);
    uint32_t heartbeat = header->heartbeat;
    if (!heard_ns || heartbeat != waking->heartbeat) {
        waking->heard_ns = heard_ns = now_ns;
        waking->heartbeat = heartbeat;
    }
    return header->ending == ZP_ENDING_DETACHED ||
           (now_ns - heard_ns > ZP_ATTACH_PATIENCE_MS * ZP_NS_PER_MS &&
            heard_ns == waking->heard_ns);
}

bool zp_attach_take_signal(const siginfo_t *info, ucontext_t *context) {
    if (!waking || (info->si_code != SI_TIMER && info->si_code != POLL_IN)) return false;
    timer_place *place = info->si_code == SI_TIMER ? info->si_ptr : NULL;
    bool is_waking = (uintptr_t)place - (uintptr_t)waking->places < sizeof waking->places;
    bool is_watch = zp_self && place == zp_part_of(zp_self, watch_part);
    if (zp_process_stage_now() == ZP_PROCESS_RECORDING && is_abandoned()) zp_process_detach();

    if (is_waking) delete_timer(place);
    if (zp_process_stage_now() != ZP_PROCESS_RECORDING) {
        if (zp_self && !atomic_flag_test_and_set(&is_giving_back)) {
            stop_clocks(zp_self);
            atomic_flag_clear(&is_giving_back);
        }
    } else if (is_waking) {
        uint64_t *mask = (uint64_t *)&context->uc_sigmask;
        *mask = zp_signal_take_over(*mask);
        zp_thread_adopt();
    } else if (zp_context_spare_word(context) != ZP_ATTACH_INTERRUPTION_MARK) {
        return is_watch;
    }
    /* The timer may have run out while zprof had the thread stopped in a system call. */
    zp_system_call_restart(context, &(zp_system_call){0});
    return is_waking || is_watch;
}
