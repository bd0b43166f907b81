#include "writer/attach/host.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi/processor.h"
#include "containers/map.h"
#include "containers/strings.h"
#include "system/clocks.h"
#include "writer/attach/seccomp.h"
#include "writer/process/tasks.h"
#include "zprof_attach.h"

enum { PATIENCE_MS = 400, RETRY_US = 2000 };

static int open_in_proc(pid_t tid, const char *name, int flags) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/%s", tid, name);
    return open(path, flags | O_CLOEXEC);
}

static bool refuse_absent(pid_t pid, ecoprof_error *error) {
    return ecoprof_fail(error, "there is no process %d; find its pid with `pgrep NAME`", pid);
}

char *zp_attach_program_name(pid_t pid, ecoprof_error *error) {
    pid_t tid = zp_task_living(pid);
    if (!tid) return refuse_absent(pid, error), NULL;
    char link[64], path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/%d/exe", tid);
    if (readlink(link, path, sizeof path - 1) <= 0)
        return zp_format("%s", zp_base_name(zp_thread_view_of(tid).name));
    if (zp_ends_with(path, " (deleted)")) *strrchr(path, ' ') = '\0';
    return zp_format("%s", zp_base_name(path));
}

bool zp_host_open(zp_host *host, pid_t pid, ecoprof_error *error) {
    pid_t tid = zp_task_living(pid);
    zp_task task = zp_task_of(tid);
    *host = (zp_host){.pid = task.process,
                      .image.memory_fd = open_in_proc(tid, "mem", O_RDWR),
                      .mounts_fd = open_in_proc(tid, "ns/mnt", O_RDONLY),
                      .executable_fd = open_in_proc(tid, "exe", O_RDONLY),
                      .root_fd = open_in_proc(tid, "root", O_PATH)};
    int cause = errno;
    (void)snprintf(host->root, sizeof host->root, "/proc/self/fd/%d", host->root_fd);
    if (!tid) return refuse_absent(pid, error);
    if (host->pid == getpid())
        return ecoprof_fail(error, "process %d is this zprof; give another pid", pid);
    if (host->root_fd < 0 && cause == EACCES) return zp_task_refuse_foreign(pid, task.user, error);
    return zp_image_survey(&host->image, tid) ||
           ecoprof_fail(error, "process %d runs no program, as a thread of the kernel; use perf",
                        pid);
}

void zp_host_close(zp_host *host) {
    const int fds[] = {host->image.memory_fd, host->root_fd, host->mounts_fd, host->executable_fd};
    for (size_t i = 0; i < ZP_COUNT_OF(fds); i++)
        if (fds[i] >= 0) close(fds[i]);
    zp_image_forget(&host->image);
    free(host->landmarks.delicate_code.items);
    zp_map_free(&host->landmarks.doubtful_frames);
    zp_map_free(&host->bystanders.fragilities);
}

bool zp_host_survey(zp_host *host) {
    return zp_image_survey(&host->image, zp_task_living(host->pid)) &&
           zp_landmarks_find(&host->landmarks, &host->image);
}

int zp_host_visit(zp_host *host, pid_t tid, zp_visitor *visit, void *context) {
    zp_tids bystanders = zp_bystanders_choose(&host->bystanders, host->pid, tid);
    int cause = zp_tracee_visit(tid, bystanders, &host->image, visit, context);
    free(bystanders.items);
    return cause;
}

bool zp_host_explain_refusal(zp_host *host, ecoprof_error *error) {
    FILE *file = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
    int scope = file ? fgetc(file) : '0';
    if (file) (void)fclose(file);
    host->is_ptrace_refused = true;
    if (scope == '1' || scope == '2')
        return ecoprof_fail(error,
                            "ptrace of process %d is refused, because kernel.yama.ptrace_scope is "
                            "%c; run zprof as root",
                            host->pid, scope);
    return ecoprof_fail(error,
                        "ptrace of process %d is refused; run zprof as root, or give its container "
                        "CAP_SYS_PTRACE",
                        host->pid);
}

static bool check_thread(const zp_host *host, const zp_thread_view *view, ecoprof_error *error) {
    pid_t pid = host->pid;
    if (view->tracer)
        return ecoprof_fail(error,
                            "process %d is already traced by %s (pid %d); quit that first, or add "
                            "--time-only",
                            pid, zp_thread_view_of(view->tracer).name, view->tracer);
    if (view->state == 'T')
        return ecoprof_fail(error, "process %d is stopped; continue it with `kill -CONT %d`", pid,
                            pid);
    if (view->seccomp_mode == SECCOMP_MODE_STRICT)
        return ecoprof_fail(error,
                            "process %d is in seccomp's strict mode, which would kill it if zprof "
                            "were loaded; " ZP_TIME_ONLY_ADVICE,
                            pid);
    return !view->has_shadow_stack ||
           ecoprof_fail(error,
                        "process %d has a shadow stack, so it cannot be made to load zprof; start "
                        "it with `zprof run`, or add --time-only",
                        pid);
}

/* A process that has only just begun has no libc yet. */
static bool check_libc(zp_host *host, ecoprof_error *error) {
    pid_t pid = host->pid;
    Elf64_Ehdr header = {0};
    if (pread(host->executable_fd, &header, sizeof header, 0) > 0 &&
        zp_processor_of(&header) != zp_own_processor())
        return ecoprof_fail(error, "process %d is no %s program; use perf", pid,
                            zp_own_processor()->name);
    for (int64_t end_ms = zp_time_ms(CLOCK_MONOTONIC) + PATIENCE_MS;
         zp_time_ms(CLOCK_MONOTONIC) < end_ms; usleep(RETRY_US))
        if (zp_host_survey(host)) return true;
    const zp_image *image = &host->image;
    if (!image->binaries.count) return refuse_absent(pid, error);
    if (zp_image_binary_named(image, "ld-musl") || zp_image_binary_named(image, "libc.musl") ||
        (zp_image_binary_named(image, "libc.so") && !zp_image_binary_named(image, "libc.so.6")))
        return ecoprof_fail(error,
                            "process %d uses another libc than glibc, such as musl, so zprof "
                            "cannot be loaded into it; " ZP_TIME_ONLY_ADVICE,
                            pid);
    if (zp_image_binary_named(image, "ld-") || zp_image_binary_named(image, "libc"))
        return ecoprof_fail(error,
                            "process %d uses a libc other than glibc 2.35 or later, so zprof "
                            "cannot be loaded into it; " ZP_TIME_ONLY_ADVICE,
                            pid);
    return ecoprof_fail(error,
                        "process %d is statically linked, so zprof cannot be loaded into it; build "
                        "it with `zprof cc --profile -static`, or add --time-only",
                        pid);
}

static bool judge_filters(zp_host *host, pid_t tid, ecoprof_error *error) {
    zp_seccomp_verdict verdict = {0};
    int cause = EAGAIN;
    zp_thread_view view = {0};
    for (int64_t end_ms = zp_time_ms(CLOCK_MONOTONIC) + PATIENCE_MS;
         cause == EAGAIN && zp_time_ms(CLOCK_MONOTONIC) < end_ms; usleep(RETRY_US)) {
        view = zp_thread_view_of(tid);
        if (zp_thread_is_gone(&view)) return true;
        if (zp_thread_may_be_stopped(&view))
            cause = zp_host_visit(host, tid, zp_seccomp_judge, &verdict);
    }
    if (cause == EPERM) return zp_host_explain_refusal(host, error);
    host->must_avoid_perf |= verdict.kills_for_perf;
    if (verdict.fatal_call)
        return ecoprof_fail(error,
                            "process %d has a seccomp filter that would kill it for calling %s; "
                            "allow that call, or add --time-only",
                            host->pid, verdict.fatal_call);
    /* In one container both have the filters that they inherited, under which zprof itself runs. */
    zp_thread_view own = zp_thread_view_of(getpid());
    if (verdict.is_unreadable && own.filter_count && own.filter_count == view.filter_count) {
        host->must_avoid_perf = true;
        return true;
    }
    return (cause != EAGAIN && !verdict.is_unreadable) ||
           ecoprof_fail(error,
                        "process %d has a seccomp filter that might kill it, and zprof cannot read "
                        "the filter; run zprof as root, or add --time-only",
                        host->pid);
}

/* Threads with as many filters are taken to have the same, so that few are stopped. */
static bool check_threads(zp_host *host, bool judges_filters, ecoprof_error *error) {
    zp_tids tids = zp_tasks_list(host->pid);
    zp_map judged = {0};
    bool is_fit = true;
    for (size_t i = 0; i < tids.count && is_fit; i++) {
        zp_thread_view view = zp_thread_view_of(tids.items[i]);
        if (zp_thread_is_gone(&view)) continue;
        if (!judges_filters)
            is_fit = check_thread(host, &view, error);
        else if (view.seccomp_mode && !(*zp_map_at(&judged, view.filter_count + 1))++)
            is_fit = judge_filters(host, tids.items[i], error);
    }
    zp_map_free(&judged);
    free(tids.items);
    return is_fit;
}

/* The kernel frees the lock of a zprof that dies. */
static bool claim(zp_host *host, ecoprof_error *error) {
    pid_t pid = host->pid;
    if (zp_image_binary_named(&host->image, "libzprof.so") ||
        (host->image.memory_fd >= 0 && flock(host->image.memory_fd, LOCK_EX | LOCK_NB) != 0))
        return ecoprof_fail(error,
                            "process %d is being profiled already; read it with `zprof top %d` or "
                            "`zprof view --pid %d`",
                            pid, pid, pid);
    return true;
}

bool zp_host_admits_agent(zp_host *host, ecoprof_error *error) {
    if (!claim(host, error) || !check_threads(host, false, error)) return false;
    if (host->image.memory_fd < 0) return zp_host_explain_refusal(host, error);
    return check_libc(host, error) && check_threads(host, true, error);
}
