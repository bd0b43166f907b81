#include "process/process.h"

#include "abi/probes.h"
#include "api/api.h"
#include "arch/memory.h"
#include "calls/calls.h"
#include "control/debug_signal.h"
#include "copies/copies.h"
#include "footprint/footprint.h"
#include "heap/early.h"
#include "heap/heap.h"
#include "process/linkage.h"
#include "process/messages.h"
#include "process/output.h"
#include "process/pause.h"
#include "process/settings.h"
#include "record/names.h"
#include "record/paths.h"
#include "sample/clocks.h"
#include "sample/signal.h"
#include "snapshot/triggers.h"
#include "trace/queries.h"
#include "trace/spans.h"
#include "trace/timeline.h"
#include "trace/waits.h"
#include "unwind/modules.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
    _Atomic zp_process_stage stage;
    uint32_t pid;
} * process;

static zp_allocator_facts allocator;

zp_process_stage zp_process_stage_now(void) {
    return process ? process->stage : ZP_PROCESS_STOPPED;
}

static void describe_run(bool is_forked) {
    zp_recording_header *header = zp_recording.header;
    header->parent_pid = (uint32_t)zp_syscall(SYS_getppid);
    header->flags = (is_forked ? ZP_RECORDING_FORKED : 0) | zp_pause_flags();
    if (zp_settings.omits_source) header->flags |= ZP_RECORDING_NO_SOURCE;
    if (zp_waits_are_on) header->flags |= ZP_RECORDING_WAITS;
    header->period_ns = zp_settings.period_ns;
    header->clock = zp_clocks_expected();
    header->start_unix_ns = zp_clock_ns(CLOCK_REALTIME);
    header->last_monotonic_ns = header->start_monotonic_ns = zp_clock_ns(CLOCK_MONOTONIC);
    zp_text program = ZP_TEXT(header->program), directory = ZP_TEXT(header->directory);
    zp_text_add(&program, zp_base_name(zp_settings.executable));
    zp_text_add(&directory, zp_settings.directory);
    zp_recording_publish();
    zp_module_at(zp_settings.program_headers);
}

static void note_allocator(void) {
    if (allocator.is_sanitizer) {
        zp_recording.header->flags |= ZP_RECORDING_NO_HEAP;
        zp_record_note("allocations are not recorded, because a sanitizer in the program replaces "
                       "the allocator; build without -fsanitize to see them");
    } else if (allocator.is_hidden) {
        zp_recording.header->flags |= ZP_RECORDING_HIDDEN_ALLOCATOR;
    }
}

static bool open_recording(bool is_forked) {
    static char output[PATH_MAX];
    zp_text path = ZP_TEXT(output);
    process->pid = (uint32_t)zp_syscall(SYS_getpid);
    zp_output_name(&path, process->pid, is_forked);
    long error = path.overflowed
                     ? -ENAMETOOLONG
                     : zp_recording_create(output, process->pid, zp_timeline.limit_bytes);
    if (error) {
        zp_say("not profiling: cannot create a recording beside ", output,
               " or in /tmp: ", zp_error_text(error),
               error == -EFBIG ? "; raise the file size limit (ulimit -f)"
                               : "; set ZPROF_OUTPUT to a path in a writable folder with room",
               NULL);
    } else {
        describe_run(is_forked);
        note_allocator();
        zp_footprint_start(allocator.is_glibc && !allocator.is_hidden);
        zp_timeline_open();
    }
    process->stage = error ? ZP_PROCESS_STOPPED : ZP_PROCESS_RECORDING;
    return !error;
}

bool zp_process_records(void) {
    zp_process_stage stage = zp_process_stage_now();
    if (stage != ZP_PROCESS_FORKED && stage != ZP_PROCESS_OPENING)
        return stage == ZP_PROCESS_RECORDING;
    /* No handler may run in between: it would wait for its own thread. */
    uint64_t mask = zp_change_signal_mask(SIG_SETMASK, ZP_ALL_SIGNALS);
    stage = ZP_PROCESS_FORKED;
    if (atomic_compare_exchange_strong(&process->stage, &stage, ZP_PROCESS_OPENING)) {
        zp_recording_disown();
        open_recording(true);
    }
    while (process->stage == ZP_PROCESS_OPENING) zp_syscall(SYS_sched_yield);
    zp_change_signal_mask(SIG_SETMASK, mask);
    return process->stage == ZP_PROCESS_RECORDING;
}

bool zp_process_owns_recording(void) {
    return zp_process_stage_now() == ZP_PROCESS_RECORDING && zp_syscall(SYS_getpid) == process->pid;
}

bool zp_process_stop(void) {
    zp_process_stage stage = ZP_PROCESS_RECORDING;
    return atomic_compare_exchange_strong(&process->stage, &stage, ZP_PROCESS_STOPPED);
}

static void on_fork_child(void) {
    zp_recording_disown();
    zp_clocks_wake_when_busy();
}

void zp_process_start_over(void) {
    zp_memory_advise_wiped(MADV_DONTNEED);
    on_fork_child();
}

static bool start_tables(void) {
    return zp_names_start() && zp_paths_start() && zp_cells_start() && zp_modules_start() &&
           zp_rules_start() && zp_threads_start() && zp_pause_start() && zp_timeline_start() &&
           zp_spans_start() && zp_queries_start() && zp_heap_start(allocator);
}

static void start_recording(void) {
    void *state = start_tables() ? zp_memory_map(sizeof *process, ZP_WIPED_ON_FORK) : NULL;
    if (!state) {
        zp_say("not profiling: out of address space; raise the limit (ulimit -v)", NULL);
        return;
    }
    process = state;
    zp_waits_start();
    if (!open_recording(false)) {
        process = NULL;
        return;
    }
    pthread_atfork(NULL, NULL, on_fork_child);
    zp_calls_start();
    zp_signal_start();
    zp_snapshot_triggers_start(allocator);
    zp_debug_signal_start();
    zp_thread *thread = zp_thread_adopt();
    if (thread && !zp_is_paused()) zp_early_blocks_count(thread);
}

void zp_agent_start(char **environment) {
    static atomic_flag started = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&started)) return;
    int host_errno = errno;
    allocator = zp_linkage_start();
    zp_messages_start();
    zp_settings_read(environment);
    if (!zp_settings.is_off) start_recording();
    zp_settings_restore_environment();
    errno = host_errno;
}

ZP_EXPORT zp_attach_function zprof_agent_attach;

void zprof_agent_attach(uint32_t abi_version, zp_probe_table *table) {
    zp_agent_start(environ);
    if (!zp_process_records()) return;
    if (abi_version != ZP_PROBE_ABI_VERSION) {
        zp_record_note("part of the program was built with another version of zprof, so its "
                       "probes are off; rebuild it");
        return;
    }
    const zp_module *module = zp_module_at((uintptr_t)table);
    if (module) module->record->flags |= ZP_MODULE_PROBED;
    table->api = &zp_api;
    zp_calls_attach(table);
    zp_copies_attach(&table->copies, module && module->record->flags & ZP_MODULE_EXECUTABLE);
    if (allocator.is_hidden && !allocator.is_sanitizer) {
        table->call_allocator = zp_heap_call;
        zp_linkage_cover_hidden_allocator();
    }
}
