#include "features/snapshot/triggers.h"

#include "base/messages.h"
#include "base/settings.h"
#include "core/process/linkage.h"
#include "core/process/pause.h"
#include "core/process/process.h"
#include "core/record/names.h"
#include "core/record/recording.h"
#include "core/signal/chosen.h"
#include "core/signal/system_call.h"
#include "core/unwind/rules.h"
#include "core/unwind/walker.h"
#include "features/heap/heap.h"
#include "features/heap/peak.h"
#include "features/heap/tidy.h"
#include "features/snapshot/roots.h"
#include "features/snapshot/snapshot.h"
#include "machine/stacks.h"

/* A smaller heap is little more than libc's buffers, and gets no snapshot at its peak. Each later
 * one needs nearly a quarter more than the last, which therefore just has 80% of the peak. */
#define LEAST_PEAK_BYTES (16 << 10)
#define GROWTH_PERCENT 24
/* A copy waits for the next peak, for twice as long as the last one took to come. Meanwhile it
 * keeps the pages that the program changes, so the wait is bounded. */
#define LEAST_DELAY_NS ZP_NS_PER_S
#define LONGEST_DELAY_NS (10 * ZP_NS_PER_S)

static struct {
    int64_t bytes;
    uint64_t monotonic_ns;
} last_peak;

static bool is_wanted_at_exit;
static int snapshot_signal;

/* Where the program's own frames end in the thread that called exit. */
static struct {
    void *thread_pointer;
    uintptr_t sp;
} exiting;

static void on_snapshot_signal(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    zp_snapshot_take("signal", context);
    zp_system_call_restart(context, &(zp_system_call){0});
}

static void listen_for(const char *name) {
    snapshot_signal = zp_signal_named(name);
    if (zp_signal_listen(snapshot_signal, on_snapshot_signal)) return;
    zp_say("the snapshot signal ", name, " is not one that zprof can take; choose one such as USR2",
           NULL);
}

bool zp_snapshot_triggers_start(void) {
    zp_roots_start();
    return true;
}

static void on_new_peak(void) {
    /* A child of vfork leaves it to its parent. */
    if (zp_process_owns_recording()) {
        uint64_t now_ns = zp_clock_ns(CLOCK_MONOTONIC);
        uint64_t delay_ns = zp_larger(2 * (now_ns - last_peak.monotonic_ns), LEAST_DELAY_NS);
        last_peak.bytes = (int64_t)zp_recording.header->peak_bytes;
        last_peak.monotonic_ns = now_ns;
        if (!zp_snapshot_take_at_peak(zp_smaller(delay_ns, LONGEST_DELAY_NS))) return;
    }
    zp_peak_watch(last_peak.bytes + last_peak.bytes / 100 * GROWTH_PERCENT, on_new_peak);
}

void zp_snapshot_triggers_open(void) {
    if (!is_wanted_at_exit) return;
    zp_recording.header->flags |= ZP_RECORDING_AWAITS_SNAPSHOT;
    last_peak.bytes = 0;
    last_peak.monotonic_ns = zp_recording.header->start_monotonic_ns;
    if (!zp_settings.is_light) zp_peak_watch(LEAST_PEAK_BYTES, on_new_peak);
}

void zp_snapshot_triggers_arm(void) {
    is_wanted_at_exit = zp_setting_is_on("HEAP");
    zp_snapshot_triggers_open();
    if (zp_setting_is_on("SNAPSHOT_SIGNAL")) listen_for(zp_setting("SNAPSHOT_SIGNAL"));
    zp_heap_is_tidy = is_wanted_at_exit || snapshot_signal;
    zp_heap_pause(zp_is_paused());
}

static uintptr_t exit_above(uintptr_t status, uintptr_t exit, uintptr_t sp) {
    exiting.thread_pointer = __builtin_thread_pointer();
    exiting.sp = sp;
    ((void (*)(int))exit)((int)status);
    return 0;
}

void zp_snapshot_call_exit(int status, void (*exit)(int)) {
    if (is_wanted_at_exit)
        zp_call_with_registers((uintptr_t)status, (uintptr_t)exit, exit_above);
    else
        exit(status);
}

/* Once main has returned, only libc's frames are left. They lie where main's were, and their gaps
 * still hold its variables. Returns where they end, or 0 if the program has frames too. */
static uintptr_t above_libc_frames(void) {
    if (!zp_self) return 0;
    zp_walker walker = zp_walker_above(zp_self, __builtin_frame_address(0));
    uint32_t libc = ZP_MODULE_NONE;
    for (;;) {
        zp_rule rule = zp_rule_for(walker.pc);
        uint32_t module = zp_is_agent_code(walker.pc - 1) ? libc : rule.module;
        uintptr_t sp = walker.on_own_stack ? walker.sp : 0;
        zp_step step = zp_walker_step(&walker, rule);
        if (step == ZP_STEP_OUTERMOST) return sp;
        if (step != ZP_STEP_DONE || (libc != ZP_MODULE_NONE && module != libc)) return 0;
        libc = module;
    }
}

static void note_lost_signal(void) {
    uint64_t pending = 0;
    if (!snapshot_signal) return;
    zp_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    if (!zp_signal_is_heard(snapshot_signal, on_snapshot_signal) ||
        pending & ZP_SIGNAL_BIT(snapshot_signal))
        zp_record_note(
            "the program blocked the snapshot signal or set its own action for it, so it "
            "took no snapshot; choose a signal that the program leaves alone");
}

bool zp_snapshots_before_exec(void) {
    zp_snapshot_decide_peak(true);
    zp_snapshots_settle();
    return zp_snapshots_exist();
}

void zp_snapshots_end(uintptr_t sp) {
    note_lost_signal();
    if (is_wanted_at_exit) {
        zp_recording.header->flags &= ~(uint32_t)ZP_RECORDING_AWAITS_SNAPSHOT;
        zp_peak_watch(INT64_MAX, on_new_peak);
        /* If the heap is no smaller now, the snapshot at exit is the one nearest to the peak. */
        zp_snapshot_decide_peak(zp_threads_live_bytes() < last_peak.bytes);
        uintptr_t live_sp =
            exiting.thread_pointer == __builtin_thread_pointer() ? exiting.sp : above_libc_frames();
        zp_snapshot_take_from("exit", NULL, live_sp ? live_sp : sp, ZP_SNAPSHOT_AT_EXIT);
    }
    zp_snapshots_settle();
}
