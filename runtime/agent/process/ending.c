#include "process/ending.h"

#include "abi/launch.h"
#include "control/debug_signal.h"
#include "footprint/footprint.h"
#include "process/messages.h"
#include "process/output.h"
#include "process/process.h"
#include "process/settings.h"
#include "process/tool.h"
#include "record/recording.h"
#include "sample/clocks.h"
#include "snapshot/snapshot.h"
#include "snapshot/triggers.h"
#include "trace/timeline.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>

/* A child that does less than this between fork and exec went straight on, and gets no profile. */
#define BRIEF_ALLOCATION_COUNT 50
#define BRIEF_CPU_NS (10 * ZP_NS_PER_MS)

int __cxa_at_quick_exit(void (*handler)(void *, int), void *binary);

/* glibc's list of open streams, newest first. */
extern FILE *_IO_list_all;
void _IO_list_lock(void);
void _IO_list_unlock(void);

static bool is_forked(void) {
    return zp_recording.header->flags & ZP_RECORDING_FORKED;
}

static void note_ending(zp_ending ending, int status) {
    zp_timeline_close();
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        zp_thread *thread = zp_thread_in_slot(slot);
        if (thread && thread->is_recording && thread->clocks.has_timer) zp_thread_note_name(thread);
    }
    zp_recording.header->last_monotonic_ns = zp_clock_ns(CLOCK_MONOTONIC);
    zp_recording.header->ending_code = status & 0xff;
    zp_recording.header->ending = ending;
}

static void finish(const char *option) {
    const char *arguments[6] = {"zprof", "finish", ZP_FINISH_FROM_AGENT, zp_recording.path, option};
    long result = zp_tool_run(arguments);
    if (result < 0)
        zp_say("cannot run ", zp_settings.tool, ": ", zp_error_text(result),
               "; the run is kept, so use `zprof finish ", zp_recording.path, "`", NULL);
}

/* Other threads run on until the very end, and must not change what is being read. */
static void stop_threads(void) {
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        zp_thread *thread = zp_thread_in_slot(slot);
        if (thread) thread->is_recording = false;
    }
}

/* The summary belongs after the program's output. The order is exit's own, since streams may share
 * a file. A thread may hold one for good. */
static void flush_streams(void) {
    _IO_list_lock();
    for (FILE *stream = _IO_list_all; stream; stream = stream->_chain) {
        if (ftrylockfile(stream) != 0) continue;
        if (__fpending(stream)) fflush_unlocked(stream);
        funlockfile(stream);
    }
    _IO_list_unlock();
}

__attribute__((noinline)) static void end_recording(zp_ending ending, int status) {
    if (!zp_process_owns_recording()) return;
    /* If the reader has gone, SIGPIPE comes after the profile is written. */
    uint64_t mask = zp_change_signal_mask(SIG_BLOCK, ZP_SIGNAL_BIT(SIGPIPE));
    zp_thread *thread = zp_self;
    if (thread && thread->is_recording) zp_clocks_end(thread);
    if (zp_process_stop()) {
        if (thread) zp_thread_note_name(thread);
        note_ending(ending, status);
        stop_threads();
        zp_footprint_end(ending == ZP_ENDING_EXIT);
        bool is_quiet = zp_settings.is_quiet || is_forked() || zp_is_followed_child();
        if (is_forked() || zp_syscall(SYS_getppid) != zp_settings.finishing_pid ||
            !zp_settings.finishing_pid) {
            if (ending == ZP_ENDING_EXIT && !is_quiet) flush_streams();
            finish(is_quiet ? ZP_FINISH_QUIET : NULL);
        }
    }
    zp_change_signal_mask(SIG_SETMASK, mask);
}

/* The snapshot scans this frame, so it must have no room for stale words. */
void zp_end(zp_ending ending, int status) {
    zp_debug_signal_end();
    zp_snapshots_end();
    end_recording(ending, status);
}

static bool is_brief_child(void) {
    return is_forked() && zp_recording.header->threads_created == 0 && zp_self &&
           zp_self->allocation_count < BRIEF_ALLOCATION_COUNT &&
           zp_clock_ns(CLOCK_THREAD_CPUTIME_ID) < BRIEF_CPU_NS;
}

void zp_end_before_exec(void) {
    if (!zp_process_owns_recording()) return;
    zp_snapshots_settle();
    if (is_brief_child() && zp_snapshots_list(SIZE_MAX, NULL) == 0) {
        uint64_t mask = zp_change_signal_mask(SIG_SETMASK, ZP_ALL_SIGNALS);
        zp_clocks_close(zp_self);
        zp_syscall(SYS_unlink, zp_recording.path);
        zp_process_start_over();
        zp_change_signal_mask(SIG_SETMASK, mask);
        return;
    }
    note_ending(ZP_ENDING_EXEC, 0);
    zp_footprint_end(false);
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
