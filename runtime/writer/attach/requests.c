#include "writer/attach/requests.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "containers/map.h"
#include "containers/strings.h"
#include "system/clocks.h"
#include "writer/process/tasks.h"

enum {
    PATIENCE_MS = 1400,
    RETRY_US = 200,
    /* For each step of detaching, on a machine where some threads rarely get a core. */
    LEAVING_PATIENCE_MS = 6000,
    LONGEST_RETRY_US = 20000,
    COPY_LIFE_S = 30,
    /* No thread waits this long for a lock of malloc's while all others have left malloc. */
    LOCK_WAIT_MS = 100,
    /* What the function may need. The loader and malloc take most. */
    LOADING_STACK_BYTES = 40 << 10,
    REQUEST_STACK_BYTES = 8 << 10,
};

typedef struct {
    zp_host *host;
    zp_remote_call call;
    bool uses_libc; /* the function allocates, or takes the loader's lock */
    bool allocates;
    bool is_patient;
    pid_t own_tid;
    bool is_done, is_lost;
} borrowing;

/* dlopen frees the thread's last message, which the program may be reading or about to ask for. So
 * that is hidden meanwhile. */
static bool call_dlopen(zp_tracee *tracee, const zp_remote_call *call,
                        const zp_landmarks *landmarks) {
    const zp_image *image = tracee->image;
    uint64_t message = 0, message_at = tracee->registers.position.thread_pointer +
                                       (uint64_t)landmarks->dlerror_distance;
    uint64_t errno_at =
        tracee->registers.position.thread_pointer + (uint64_t)landmarks->errno_distance;
    int host_errno = 0;
    bool has_errno =
        landmarks->errno_distance && zp_image_read(image, errno_at, &host_errno, sizeof host_errno);
    bool is_hidden = landmarks->dlerror_distance &&
                     zp_image_read(image, message_at, &message, sizeof message) &&
                     zp_image_write(image, message_at, &(uint64_t){0}, sizeof message);
    bool is_done = zp_tracee_call(tracee, call);
    if (tracee->is_lost) return false;
    if (is_hidden) zp_image_write(image, message_at, &message, sizeof message);
    if (has_errno) zp_image_write(image, errno_at, &host_errno, sizeof host_errno);
    return is_done;
}

static void call_if_safe(zp_tracee *tracee, void *context) {
    borrowing *self = context;
    zp_landmarks *landmarks = &self->host->landmarks;
    size_t stack_bytes = zp_remote_call_bytes(tracee, &self->call) +
                         (self->uses_libc ? LOADING_STACK_BYTES : REQUEST_STACK_BYTES);
    bool is_at_rest = zp_tracee_is_at_rest(tracee, landmarks) ||
                      (!self->allocates &&
                       zp_span_holds(landmarks->own_allocator, tracee->registers.position.pc));
    if (zp_span_holds(landmarks->agent_code, tracee->registers.position.pc) ||
        (self->uses_libc &&
         (!is_at_rest || zp_loader_is_held(landmarks, tracee->image, self->own_tid))) ||
        !zp_tracee_can_call(tracee, landmarks, stack_bytes))
        return;
    self->is_done = self->call.is_request ? zp_tracee_call(tracee, &self->call)
                                          : call_dlopen(tracee, &self->call, landmarks);
    self->is_lost = tracee->is_lost;
    const zp_attach_request *request = self->call.is_request ? self->call.data : NULL;
    if (request && request->error == EAGAIN) self->is_done = false;
}

/* A thread that holds the loader's lock for long may be waiting for the one that is borrowed. */
static int try_thread(borrowing *self, pid_t tid, bool may_sleep) {
    zp_host *host = self->host;
    zp_thread_view view = zp_thread_view_of(tid);
    if (view.state == 'T' || view.tracer) return EBUSY;
    if (!zp_thread_may_be_stopped(&view) || (view.state != 'R' && !may_sleep) ||
        zp_mask_is_transient(view.mask))
        return EAGAIN;
    if (self->uses_libc && (zp_call_waits_for_lock(view.call, view.second_argument) ||
                            zp_starts_with(view.name, "jemalloc") ||
                            zp_loader_is_held(&host->landmarks, &host->image, 0)))
        return EAGAIN;
    self->own_tid = view.own_tid;
    return zp_host_visit(host, tid, call_if_safe, self);
}

static bool tries_on(const borrowing *self, int64_t end_ms) {
    return !self->is_done && !self->is_lost && zp_time_ms(CLOCK_MONOTONIC) < end_ms;
}

/* A thread that runs has no system call to be interrupted in, so those are tried first. ptrace also
 * gives EPERM for a thread that is ending, or whose last tracer has not quite let go. */
static bool borrow_any(zp_host *host, borrowing *self, ecoprof_error *error) {
    int64_t end_ms =
        zp_time_ms(CLOCK_MONOTONIC) + (self->is_patient ? LEAVING_PATIENCE_MS : PATIENCE_MS);
    unsigned refusal_count = 0, visit_count = 0;
    for (unsigned round = 0; tries_on(self, end_ms); round++) {
        zp_tids tids = zp_tasks_list(host->pid);
        for (size_t i = 0; i < tids.count && tries_on(self, end_ms); i++) {
            int cause = try_thread(self, tids.items[i], round > 0);
            refusal_count += cause == EPERM;
            visit_count += cause == 0;
        }
        free(tids.items);
        if (self->is_done) return true;
        if (!zp_task_living(host->pid))
            return ecoprof_fail(error, "process %d has ended", host->pid);
        if (refusal_count > 3 && !visit_count) return zp_host_explain_refusal(host, error);
        usleep(RETRY_US);
    }
    if (self->is_lost)
        return ecoprof_fail(error,
                            "process %d was stopped or held up during zprof's call, and "
                            "will go on by itself; try again",
                            host->pid);
    if (self->allocates && host->landmarks.own_allocator.start)
        return ecoprof_fail(
            error,
            "process %d has its allocator in its executable, so zprof can be loaded "
            "only while a thread waits, and none did; " ZP_TIME_ONLY_ADVICE,
            host->pid);
    return ecoprof_fail(error,
                        "no thread of process %d came to a safe place: each stayed stopped, or in "
                        "malloc, the loader, a signal handler, a fiber or a write; try again, or "
                        "add --time-only",
                        host->pid);
}

static borrowing borrowing_for(zp_host *host, zp_attach_request *request) {
    request->version = ZP_ATTACH_VERSION;
    return (borrowing){
        .host = host,
        .call = {host->landmarks.request_function, host->landmarks.signal_return, request,
                 sizeof *request, .is_request = true},
        .uses_libc = request->command == ZP_ATTACH_START || request->command == ZP_ATTACH_DETACH,
        .allocates = request->command == ZP_ATTACH_START,
        .is_patient = request->command == ZP_ATTACH_DETACH,
    };
}

bool zp_request_send(zp_host *host, zp_attach_request *request, ecoprof_error *error) {
    borrowing self = borrowing_for(host, request);
    return borrow_any(host, &self, error);
}

bool zp_request_send_to(zp_host *host, pid_t tid, zp_attach_request *request) {
    borrowing self = borrowing_for(host, request);
    try_thread(&self, tid, true);
    return self.is_done;
}

/* A zprof that was killed may have left its copy. One that is in use is younger than this. */
static void remove_old_copies(int folder_fd) {
    char *pattern = zp_format("/proc/self/fd/%d/" ZP_ATTACH_FILE_PREFIX "??????.so", folder_fd);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat file;
        if (lstat(found.gl_pathv[i], &file) == 0 && file.st_uid == geteuid() &&
            time(NULL) - file.st_mtime > COPY_LIFE_S)
            unlink(found.gl_pathv[i]);
    }
    globfree(&found);
    free(pattern);
}

/* Returns the copy's path through `folder_fd`, or NULL. */
static char *copy_agent(int agent_fd, int folder_fd) {
    struct statvfs volume;
    struct stat agent;
    if (fstatvfs(folder_fd, &volume) != 0 || volume.f_flag & ST_NOEXEC ||
        fstat(agent_fd, &agent) != 0)
        return NULL;
    char *path = zp_format("/proc/self/fd/%d/" ZP_ATTACH_FILE_PREFIX "XXXXXX.so", folder_fd);
    int fd = mkostemps(path, strlen(".so"), O_CLOEXEC);
    bool is_copied = fd >= 0 && fchmod(fd, 0555) == 0 &&
                     sendfile(fd, agent_fd, &(off_t){0}, (size_t)agent.st_size) == agent.st_size;
    if (fd >= 0) close(fd);
    if (is_copied) return path;
    if (fd >= 0) unlink(path);
    free(path);
    return NULL;
}

static bool load_copy(zp_host *host, const char *folder, const char *copy, ecoprof_error *error) {
    char *name = zp_format("%s/%s", folder, zp_base_name(copy));
    borrowing self = {.host = host,
                      .call = {host->landmarks.dlopen, host->landmarks.signal_return, name,
                               strlen(name) + 1, RTLD_NOW | RTLD_LOCAL, false},
                      .uses_libc = true,
                      .allocates = true};
    bool is_called = borrow_any(host, &self, error);
    free(name);
    return is_called &&
           ((zp_host_survey(host) && host->landmarks.request_function) ||
            ecoprof_fail(error,
                         "process %d could not load zprof from its %s, for want of memory, "
                         "descriptors or permission; " ZP_TIME_ONLY_ADVICE,
                         host->pid, folder));
}

/* The host may see other files than zprof does, or be a user who cannot read them. So it gets a
 * copy, which is deleted as soon as it is mapped. */
bool zp_agent_load(zp_host *host, const char *agent, ecoprof_error *error) {
    static const char *const folders[] = {"/tmp", "/dev/shm", "/run", "/dev"};
    int agent_fd = open(agent, O_RDONLY | O_CLOEXEC);
    if (agent_fd < 0) return ecoprof_fail(error, "cannot read %s: %s", agent, strerror(errno));
    bool is_loaded = ecoprof_fail(error,
                                  "process %d has no /tmp or /dev/shm that zprof can be copied to "
                                  "and run from; " ZP_TIME_ONLY_ADVICE,
                                  host->pid);
    char *copy = NULL;
    for (size_t i = 0; i < ZP_COUNT_OF(folders) && !copy; i++) {
        int folder_fd =
            openat(host->root_fd, folders[i] + 1, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (folder_fd < 0) continue;
        remove_old_copies(folder_fd);
        copy = copy_agent(agent_fd, folder_fd);
        if (copy) is_loaded = load_copy(host, folders[i], copy, error);
        if (copy) unlink(copy);
        close(folder_fd);
    }
    free(copy);
    close(agent_fd);
    return is_loaded;
}

typedef struct {
    zp_host *host;
    bool is_outside;
} sighting;

static void look_for_agent(zp_tracee *tracee, void *context) {
    sighting *self = context;
    zp_landmarks *landmarks = &self->host->landmarks;
    const zp_position *position = &tracee->registers.position;
    self->is_outside =
        !zp_span_holds(landmarks->agent_code, position->pc) &&
        !zp_stack_has_handler(tracee->image, landmarks, position->sp, tracee->mask) &&
        (zp_tracee_is_at_rest(tracee, landmarks) ||
         !zp_stack_mentions_agent(tracee->image, landmarks, position->sp));
}

typedef struct {
    pid_t tid;
    uint64_t switch_count;
    int64_t asleep_since_ms;
} suspect;

/* A hook that waits in a system call is left safely, since it expects a fork to have wiped all. */
static bool is_outside_agent(zp_host *host, suspect *thread, bool may_stop) {
    zp_landmarks *landmarks = &host->landmarks;
    zp_thread_view view = zp_thread_view_of(thread->tid);
    int64_t now_ms = zp_time_ms(CLOCK_MONOTONIC);
    if (view.switch_count != thread->switch_count || !thread->asleep_since_ms)
        *thread = (suspect){thread->tid, view.switch_count, now_ms};
    if (zp_thread_is_gone(&view) || zp_starts_with(view.name, "iou-")) return true;
    if (view.state == 'R') {
        sighting seen = {.host = host};
        if (may_stop) zp_host_visit(host, thread->tid, look_for_agent, &seen);
        return seen.is_outside;
    }
    if (view.call < 0 || zp_span_holds(landmarks->agent_code, view.pc)) return false;
    /* libc's own helper threads sleep with every signal blocked. */
    if (!zp_mask_is_transient(view.mask) &&
        zp_stack_has_handler(&host->image, landmarks, view.sp, view.mask))
        return false;
    return !zp_call_waits_for_lock(view.call, view.second_argument) ||
           !zp_stack_mentions_agent(&host->image, landmarks, view.sp) ||
           now_ms - thread->asleep_since_ms > LOCK_WAIT_MS;
}

bool zp_agent_await_idle(zp_host *host, ecoprof_error *error) {
    zp_tids tids = zp_tasks_list(host->pid);
    suspect *suspects = zp_allocate(tids.count + 1, sizeof *suspects);
    size_t count = tids.count;
    for (size_t i = 0; i < count; i++) suspects[i].tid = tids.items[i];
    int64_t end_ms = zp_time_ms(CLOCK_MONOTONIC) + LEAVING_PATIENCE_MS;
    for (useconds_t retry_us = RETRY_US; count && zp_time_ms(CLOCK_MONOTONIC) < end_ms;) {
        /* A stop wakes the bystanders, so those that sleep are all seen first. */
        bool may_stop = retry_us > RETRY_US;
        for (size_t i = count; i--;)
            if (is_outside_agent(host, &suspects[i], may_stop)) suspects[i] = suspects[--count];
        if (count) usleep(retry_us);
        /* A thread that is stopped again before it has had a core would never move on. */
        if (retry_us < LONGEST_RETRY_US) retry_us += retry_us / 2;
    }
    if (count)
        ecoprof_fail(error,
                     "thread %d of process %d may still be inside an earlier attachment; try "
                     "again, or add --time-only",
                     suspects[0].tid, host->pid);
    free(suspects);
    free(tids.items);
    return count == 0;
}
