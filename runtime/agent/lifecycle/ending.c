#include "lifecycle/ending.h"

#include "abi/launch.h"
#include "base/messages.h"
#include "base/settings.h"
#include "core/process/children.h"
#include "core/process/pause.h"
#include "core/process/process.h"
#include "core/process/tool.h"
#include "core/record/names.h"
#include "core/record/recording.h"
#include "core/signal/signal.h"
#include "core/unwind/modules.h"
#include "libc/private.h"
#include "libc/streams.h"
#include "lifecycle/features.h"
#include "lifecycle/output.h"
#include "lifecycle/start.h"
#include "machine/stacks.h"

#include <stdlib.h>

/* A child that runs for less than this between fork and exec, and of which no feature has much to
 * show, gets no profile. */
#define BRIEF_CPU_NS (10 * ZP_NS_PER_MS)

static bool is_forked(void) {
    return zp_recording.header->flags & ZP_RECORDING_FORKED;
}

static void note_ending(zp_ending ending, int status) {
    zp_recording.header->children_cpu_ns = zp_children_cpu_ns();
    zp_recording.header->last_monotonic_ns = zp_clock_ns(CLOCK_MONOTONIC);
    zp_recording.header->ending_code = status & 0xff;
    zp_recording.header->ending = ending;
}

static void finish(const char *option) {
    if (zp_settings.is_attached) return;
    const char *arguments[6] = {"zprof", "finish", ZP_FINISH_FROM_AGENT, zp_recording.path, option};
    long result = zp_tool_run(arguments);
    if (result < 0)
        zp_say("cannot run ", zp_settings.tool, ": ", zp_error_text(result),
               "; the run is kept, so use `zprof finish ", zp_recording.path, "`", NULL);
}

/* Other threads run on until the very end, and must not change what is being read. */
static void stop_other_threads(void) {
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        zp_thread *thread = zp_thread_in_slot(slot);
        if (thread && thread != zp_self) thread->is_recording = false;
    }
}

static void end_recording(zp_ending ending, int status) {
    /* If the reader has gone, SIGPIPE comes after the profile is written. */
    uint64_t mask = zp_change_signal_mask(SIG_BLOCK, ZP_SIGNAL_BIT(SIGPIPE));
    zp_process_stage stage = ZP_PROCESS_RECORDING;
    if (atomic_compare_exchange_strong(&zp_process->stage, &stage, ZP_PROCESS_STOPPED)) {
        if (zp_self) zp_thread_note_name(zp_self);
        zp_signal_note_if_taken();
        note_ending(ending, status);
        stop_other_threads();
        ZP_TELL_FEATURES(close, ending);
        zp_modules_keep_vanished(NULL);
        if (zp_self) zp_self->is_recording = false;
        bool is_quiet = zp_settings.is_quiet || is_forked() || zp_is_followed_child();
        if (is_forked() || zp_syscall(SYS_getppid) != zp_settings.finishing_pid ||
            !zp_settings.finishing_pid) {
            if (ending == ZP_ENDING_EXIT && !is_quiet) zp_streams_flush();
            finish(is_quiet ? ZP_FINISH_QUIET : NULL);
        }
    }
    zp_change_signal_mask(SIG_SETMASK, mask);
}

void zp_process_detach(void) {
    if (zp_process_owns_recording()) end_recording(ZP_ENDING_DETACHED, 0);
    zp_pause_now = ZP_DORMANT;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++)
        if (zp_thread_in_slot(slot)) zp_thread_in_slot(slot)->quick_hooks = 0;
}

static uintptr_t end_above(uintptr_t ending, uintptr_t status, uintptr_t sp) {
    if (!zp_process_owns_recording()) return 0;
    ZP_TELL_FEATURES(before_exit, sp);
    end_recording((zp_ending)ending, (int)status);
    return 0;
}

/* A snapshot scans this frame, so it must have no room for stale words. */
void zp_end(zp_ending ending, int status) {
    zp_call_with_registers(ending, (uintptr_t)status, end_above);
}

static bool is_brief_child(void) {
    return is_forked() && zp_recording.header->threads_created == 0 && zp_self &&
           zp_clock_ns(CLOCK_THREAD_CPUTIME_ID) < BRIEF_CPU_NS;
}

void zp_end_before_exec(void) {
    if (!zp_process_owns_recording()) return;
    bool is_worth_a_profile = !is_brief_child();
    ZP_EACH_FEATURE_WITH(before_exec, feature) is_worth_a_profile |= feature->before_exec();
    if (!is_worth_a_profile) {
        /* First, so that a last signal of its clocks still finds the slot. */
        ZP_TELL_FEATURES(vacate_slot, zp_self);
        uint64_t mask = zp_block_signals();
        zp_unlink(zp_recording.path);
        zp_process_start_over();
        zp_change_signal_mask(SIG_SETMASK, mask);
        return;
    }
    note_ending(ZP_ENDING_EXEC, 0);
    ZP_TELL_FEATURES(close, ZP_ENDING_EXEC);
    finish(ZP_FINISH_BEFORE_EXEC);
}

void zp_resume_after_failed_exec(void) {
    if (zp_process_owns_recording()) zp_recording.header->ending = ZP_ENDING_RUNNING;
}

static void on_normal_exit(int status, void *unused) {
    (void)unused;
    zp_end(ZP_ENDING_EXIT, status);
}

static void on_quick_exit(void *unused, int status) {
    (void)unused;
    zp_end(ZP_ENDING_IMMEDIATE_EXIT, status);
}

void zp_ending_after_exit(void) {
    on_exit(on_normal_exit, NULL);
}

void zp_ending_after_quick_exit(void) {
    __cxa_at_quick_exit(on_quick_exit, NULL);
}
