#include "snapshot/triggers.h"

#include "arch/text.h"
#include "heap/tidy.h"
#include "process/messages.h"
#include "process/process.h"
#include "process/settings.h"
#include "record/names.h"
#include "sample/signal.h"
#include "snapshot/roots.h"
#include "snapshot/snapshot.h"
#include "snapshot/stacks.h"
#include "snapshot/system_call.h"
#include "unwind/cursor.h"
#include "unwind/rules.h"

#include <string.h>
#include <strings.h>

#define RETRY_NS (ZP_NS_PER_MS / 10)
#define RETRY_LIMIT 200

zp_action_function __sigaction;

static bool is_wanted_at_exit;
static int snapshot_signal;
static ZP_THREAD_LOCAL uintptr_t exit_sp;
static ZP_THREAD_LOCAL struct {
    unsigned count;
    int timer;
} retries;

int zp_signal_named(const char *name) {
    static const int unfit[] = {SIGKILL, SIGSTOP, SIGSEGV, SIGBUS,   SIGILL,
                                SIGFPE,  SIGTRAP, SIGABRT, ZP_SIGNAL};
    if (strncasecmp(name, "SIG", 3) == 0) name += 3;
    bool is_real_time = strncasecmp(name, "RTMIN", 5) == 0;
    const char *end = is_real_time ? name + 5 + (name[5] == '+') : name;
    uint64_t number = zp_parse_number(&end, 10) + (is_real_time ? (uint64_t)SIGRTMIN : 0);
    if (*end) number = 0;
    for (int known = 1; !number && known <= SIGSYS; known++)
        if (sigabbrev_np(known) && strcasecmp(name, sigabbrev_np(known)) == 0)
            number = (uint64_t)known;
    for (size_t i = 0; i < sizeof unfit / sizeof *unfit; i++)
        if (number == (uint64_t)unfit[i]) return 0;
    return number <= SIGSYS || (number >= (uint64_t)SIGRTMIN && number < NSIG) ? (int)number : 0;
}

/* The block that this thread is resizing is in no table, so what it points to would seem leaked. */
static bool put_off(const siginfo_t *info) {
    bool is_retry = info->si_code == SI_TIMER && info->si_ptr == &retries;
    if (is_retry) zp_syscall(SYS_timer_delete, retries.timer);
    retries.count = is_retry ? retries.count + 1 : 0;
    if (!zp_self || !zp_self->is_resizing || retries.count == RETRY_LIMIT) return false;
    struct sigevent event = {.sigev_value.sival_ptr = &retries,
                             .sigev_signo = snapshot_signal,
                             .sigev_notify = SIGEV_THREAD_ID,
                             ._sigev_un._tid = (pid_t)zp_syscall(SYS_gettid)};
    const struct itimerspec soon = {.it_value.tv_nsec = RETRY_NS};
    return zp_syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &retries.timer) == 0 &&
           zp_syscall(SYS_timer_settime, retries.timer, 0, &soon, NULL) == 0;
}

static void on_snapshot_signal(int number, siginfo_t *info, void *context) {
    (void)number;
    if (!put_off(info)) zp_snapshot_take("signal", context);
    zp_system_call_restart(context, &(zp_system_call){0});
}

static void listen_for(const char *name) {
    snapshot_signal = zp_signal_named(name);
    struct sigaction action = {.sa_sigaction = on_snapshot_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART};
    memset(&action.sa_mask, 0xff, sizeof(uint64_t));
    if (snapshot_signal && __sigaction(snapshot_signal, &action, NULL) == 0) return;
    zp_say("the snapshot signal ", name, " is not one that zprof can take; choose one such as USR2",
           NULL);
}

void zp_snapshot_triggers_start(zp_allocator_facts allocator) {
    zp_roots_start(allocator.is_glibc && !allocator.is_hidden);
    is_wanted_at_exit = zp_setting_is_on("HEAP");
    if (zp_setting_is_on("SNAPSHOT_SIGNAL")) listen_for(zp_setting("SNAPSHOT_SIGNAL"));
    zp_heap_is_tidy = is_wanted_at_exit || snapshot_signal;
}

static uintptr_t exit_above(uintptr_t status, uintptr_t exit, uintptr_t sp) {
    exit_sp = sp;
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
    zp_cursor cursor = zp_cursor_above(zp_self, __builtin_frame_address(0));
    uint32_t libc = ZP_MODULE_NONE;
    for (;;) {
        zp_rule rule = zp_rule_for(cursor.pc);
        uint32_t module = zp_is_agent_code(cursor.pc - 1) ? libc : rule.module;
        uintptr_t sp = cursor.on_own_stack ? cursor.sp : 0;
        zp_step step = zp_cursor_step(&cursor, rule);
        if (step == ZP_STEP_OUTERMOST) return sp;
        if (step != ZP_STEP_DONE || (libc != ZP_MODULE_NONE && module != libc)) return 0;
        libc = module;
    }
}

static void note_lost_signal(void) {
    struct sigaction action;
    uint64_t pending = 0;
    if (!snapshot_signal || __sigaction(snapshot_signal, NULL, &action) != 0) return;
    zp_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    if (action.sa_sigaction != on_snapshot_signal || pending & ZP_SIGNAL_BIT(snapshot_signal))
        zp_record_note(
            "the program blocked the snapshot signal or set its own action for it, so it "
            "took no snapshot; choose a signal that the program leaves alone");
}

static uintptr_t end_above(uintptr_t first, uintptr_t second, uintptr_t sp) {
    (void)first, (void)second;
    if (!zp_process_owns_recording()) return 0;
    note_lost_signal();
    if (is_wanted_at_exit) {
        uintptr_t live_sp = exit_sp ? exit_sp : above_libc_frames();
        zp_snapshot_take_from("exit", NULL, live_sp ? live_sp : sp, ZP_SNAPSHOT_AT_EXIT);
    }
    zp_snapshots_settle();
    return 0;
}

void zp_snapshots_end(void) {
    zp_call_with_registers(0, 0, end_above);
}
