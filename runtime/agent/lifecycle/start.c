#include "lifecycle/start.h"

#include "base/memory.h"
#include "base/messages.h"
#include "base/settings.h"
#include "core/cells/cells.h"
#include "core/process/children.h"
#include "core/process/linkage.h"
#include "core/process/pause.h"
#include "core/process/process.h"
#include "core/record/names.h"
#include "core/record/paths.h"
#include "core/signal/signal.h"
#include "core/unwind/modules.h"
#include "features/attach/attach.h"
#include "features/sample/clocks.h"
#include "features/timeline/timeline.h"
#include "lifecycle/ending.h"
#include "lifecycle/features.h"
#include "lifecycle/output.h"
#include "lifecycle/threads.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>

static uint64_t pid_namespace(void) {
    struct stat status = {0};
    zp_syscall(SYS_newfstatat, AT_FDCWD, ZP_PID_NAMESPACE_FILE, &status, 0);
    return status.st_ino;
}

static void describe_run(bool is_forked) {
    zp_recording_header *header = zp_recording.header;
    header->parent_pid = (uint32_t)zp_syscall(SYS_getppid);
    header->flags = is_forked ? ZP_RECORDING_FORKED : 0;
    if (zp_settings.is_attached) header->flags |= ZP_RECORDING_ATTACHED;
    if (zp_is_paused()) header->flags |= ZP_RECORDING_PAUSED | ZP_RECORDING_STARTED_PAUSED;
    if (zp_settings.omits_source) header->flags |= ZP_RECORDING_NO_SOURCE;
    header->period_ns = zp_settings.period_ns;
    header->clock = zp_clocks_expected();
    header->start_unix_ns = zp_clock_ns(CLOCK_REALTIME);
    header->last_monotonic_ns = header->start_monotonic_ns = zp_clock_ns(CLOCK_MONOTONIC);
    zp_text program = ZP_TEXT(header->program), directory = ZP_TEXT(header->directory);
    zp_text_add(&program, zp_base_name(zp_settings.executable));
    zp_text_add(&directory, zp_settings.directory);
    header->pid_namespace = pid_namespace();
    zp_children_start();
    zp_recording_publish();
    zp_module_at(zp_settings.program_headers);
}

/* Returns 0 or -errno. */
static long open_recording(bool is_forked) {
    static char output[PATH_MAX];
    zp_text path = ZP_TEXT(output);
    zp_process->pid = (uint32_t)zp_syscall(SYS_getpid);
    zp_output_name(&path, zp_process->pid, is_forked);
    long error = path.overflowed
                     ? -ENAMETOOLONG
                     : zp_recording_create(output, zp_process->pid, zp_timeline.limit_bytes);
    if (error) {
        zp_say("not profiling: cannot create a recording beside ", output,
               " or in /tmp: ", zp_error_text(error),
               error == -EFBIG ? "; raise the file size limit (ulimit -f)"
                               : "; set ZPROF_OUTPUT to a path in a writable folder with room",
               NULL);
    } else {
        describe_run(is_forked);
        ZP_TELL_FEATURES(open);
    }
    zp_process->stage = error ? ZP_PROCESS_STOPPED : ZP_PROCESS_RECORDING;
    return error;
}

bool zp_process_records(void) {
    zp_process_stage stage = zp_process_stage_now();
    if ((stage != ZP_PROCESS_FORKED && stage != ZP_PROCESS_OPENING) || zp_settings.is_attached)
        return stage == ZP_PROCESS_RECORDING;
    /* No handler may run in between: it would wait for its own thread. */
    uint64_t mask = zp_block_signals();
    stage = ZP_PROCESS_FORKED;
    if (atomic_compare_exchange_strong(&zp_process->stage, &stage, ZP_PROCESS_OPENING)) {
        zp_recording_disown();
        open_recording(true);
    }
    while (zp_process->stage == ZP_PROCESS_OPENING) zp_syscall(SYS_sched_yield);
    zp_change_signal_mask(SIG_SETMASK, mask);
    return zp_process->stage == ZP_PROCESS_RECORDING;
}

static void on_fork_child(void) {
    zp_memory_wipe_in_child();
    zp_recording_disown();
    ZP_TELL_FEATURES(fork);
    if (!zp_settings.is_attached) return;
    /* The child records nothing. If it is attached to, any thread may take this one's slot. */
    zp_pause_now = ZP_DORMANT;
    zp_self = NULL;
}

void zp_process_start_over(void) {
    zp_memory_advise_wiped(MADV_DONTNEED);
    on_fork_child();
}

static bool start_core(void) {
    return zp_name_table_start() && zp_paths_start() && zp_cells_start() && zp_modules_start() &&
           zp_rules_start() && zp_threads_start();
}

static bool start_features(void) {
    ZP_EACH_FEATURE_WITH(start, feature) {
        if (!feature->start()) return false;
    }
    return true;
}

static void start_recording(void) {
    if (!zp_settings.tool[0]) zp_linkage_find_tool(zp_settings.tool);
    if (zp_settings.starts_paused) zp_pause_now = ZP_DORMANT;
    if (start_core() && start_features())
        zp_process = zp_memory_map(sizeof *zp_process, ZP_WIPED_ON_FORK);
    if (!zp_process) {
        zp_say("not profiling: out of address space; raise the limit (ulimit -v)", NULL);
        return;
    }
    if (open_recording(false) != 0) {
        zp_process = NULL;
        return;
    }
    pthread_atfork(NULL, NULL, on_fork_child);
    zp_signal_start();
    zp_thread_adopt();
    ZP_TELL_FEATURES(ready);
}

void zp_agent_start(char **environment) {
    static atomic_flag started = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&started)) return;
    int host_errno = errno;
    zp_machine_start();
    zp_program_allocator = zp_linkage_start();
    zp_messages_start();
    zp_settings_read(environment);
    if (!zp_settings.is_off) start_recording();
    zp_settings_restore_environment();
    errno = host_errno;
}

long zp_agent_start_attached(char **variables) {
    zp_settings.is_attached = true;
    zp_settings_read(variables);
    zp_settings.is_quiet = true;
    zp_recording_unmap();
    zp_memory_begin_start();
    bool has_memory = start_core() && start_features();
    zp_memory_end_start();
    if (has_memory && !zp_process) {
        zp_process = zp_memory_map(sizeof *zp_process, ZP_WIPED_ON_FORK);
        if (zp_process) pthread_atfork(NULL, NULL, on_fork_child);
    }
    if (!has_memory || !zp_process) return -ENOMEM;
    zp_pause_now = ZP_AWAKE;
    /* A thread may come in at once, through a hook that an earlier attachment left. */
    zp_signal_share();
    long error = open_recording(false);
    if (error)
        zp_pause_now = ZP_DORMANT;
    else
        ZP_TELL_FEATURES(ready);
    return error;
}

long zp_agent_release(void) {
    if (zp_process_stage_now() == ZP_PROCESS_RECORDING) return -EBUSY;
    if (zp_threads_are_starting()) return -EAGAIN;
    zp_attach_give_back();
    if (!zp_threads_wipe_memory()) return -ENOMEM;
    zp_recording_disown();
    return 0;
}
