/* One attachment from start to end, in the order of abi/attach.h. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "abi/launch.h"
#include "containers/map.h"
#include "system/clocks.h"
#include "writer/attach/requests.h"
#include "writer/attach/sampler.h"
#include "writer/base/files.h"
#include "writer/process/tasks.h"
#include "writer/recording/reader.h"
#include "zprof_attach.h"

/* Threads that are waited for are looked at in every so many calls of zp_attachment_tend. */
#define TENDS_PER_LOOK 4

/* A thread that cannot join the recording yet. */
typedef struct {
    pid_t tid;
    uint64_t switch_count; /* when it was last looked at, or 0 */
} outsider;

struct zp_attachment {
    zp_attachment_facts facts;
    zp_host host;
    char *output;
    zp_sampler *sampler; /* if it is time only */
    int recording_fd;
    uint32_t heartbeat;
    zp_map known_tids;
    ZP_ARRAY(outsider) waited_for;
};

static void copy_path(char to[PATH_MAX], const zp_host *host, const char *path) {
    struct stat here, there;
    char *rooted = zp_format("%s%s", host->root, path);
    bool is_shared = stat(path, &here) == 0 && stat(rooted, &there) == 0 &&
                     here.st_dev == there.st_dev && here.st_ino == there.st_ino;
    (void)snprintf(to, PATH_MAX, "%.*s", PATH_MAX - 1, is_shared ? path : rooted);
    free(rooted);
}

static bool send_command(zp_host *host, zp_attach_command command, ecoprof_error *error) {
    zp_attach_request request = {.command = command};
    if (!zp_request_send(host, &request, error)) return false;
    return !request.error ||
           ecoprof_fail(error,
                        "process %d has an agent that does not obey this zprof (%s); use "
                        "the version that attached to it first, or add --time-only",
                        host->pid, strerror(request.error));
}

static bool release(zp_host *host, ecoprof_error *error) {
    return zp_agent_await_idle(host, error) && send_command(host, ZP_ATTACH_RELEASE, error);
}

/* An attachment that ended well has left no recording mapped, but one that was killed may have. */
static bool clear_earlier(zp_attachment *self, ecoprof_error *error) {
    zp_host *host = &self->host;
    const char *left = host->image.recording;
    if (left) (void)snprintf(self->facts.left_recording, PATH_MAX, "%s", left);
    return send_command(host, ZP_ATTACH_DETACH, error) && release(host, error);
}

static bool describe_settings(const zp_attachment *self, const zp_attach_options *options,
                              zp_attach_request *request, ecoprof_error *error) {
    FILE *text = fmemopen(request->text, sizeof request->text - 1, "w");
    for (const char *const *setting = options->settings; text && *setting; setting++)
        (void)fprintf(text, ZP_PRIVATE_PREFIX "%s%c", *setting, 0);
    if (text && self->host.must_avoid_perf) (void)fprintf(text, ZP_ENV_NO_PERF "=1%c", 0);
    return (text && fclose(text) == 0) ||
           ecoprof_fail(error, "the options are too long; give a shorter --output");
}

static bool start_agent(zp_attachment *self, const zp_attach_options *options,
                        ecoprof_error *error) {
    zp_host *host = &self->host;
    zp_attach_request request = {.command = ZP_ATTACH_START};
    if (!describe_settings(self, options, &request, error)) return false;
    const zp_attach_request first = request;
    if (!host->landmarks.request_function && !zp_agent_load(host, options->agent, error))
        return false;
    if (!zp_request_send(host, &request, error)) return false;
    if (request.error == EBUSY) {
        request = first;
        if (!clear_earlier(self, error) || !zp_request_send(host, &request, error)) return false;
    }
    if (request.error)
        return ecoprof_fail(error,
                            "process %d cannot keep a recording beside %s or in its /tmp: %s; give "
                            "--output a folder that it can write, or add --time-only",
                            host->pid, self->output, strerror(request.error));
    char path[PATH_MAX];
    request.text[sizeof request.text - 1] = '\0';
    copy_path(path, host, request.text);
    self->recording_fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    return zp_recording_inspect(path, &self->facts.target.recording, error);
}

/* A thread that blocks the signal has to be stopped, which an idle one is spared. One that waits
 * for signals would hand a timer's to the program, so it too joins only once it runs. */
static void wake_threads(zp_attachment *self) {
    zp_attach_request wake = {.command = ZP_ATTACH_WAKE};
    pid_t woken[ZP_ATTACH_THREAD_LIMIT];
    size_t wake_count = 0;
    for (size_t i = self->waited_for.count; i-- && wake_count < ZP_ATTACH_THREAD_LIMIT;) {
        outsider *thread = &self->waited_for.items[i];
        zp_thread_view view = zp_thread_view_of(thread->tid);
        bool is_active = view.state == 'R' ||
                         (thread->switch_count && thread->switch_count != view.switch_count);
        thread->switch_count = view.switch_count;
        if (!zp_thread_is_gone(&view)) {
            if (view.call == SYS_rt_sigtimedwait || zp_mask_is_transient(view.mask)) continue;
            zp_attach_request unblock = {.command = ZP_ATTACH_UNBLOCK};
            if (!(view.mask >> (SIGURG - 1) & 1)) {
                woken[wake_count] = thread->tid;
                wake.tids[wake_count++] = (uint32_t)view.own_tid;
            } else if (!is_active || !zp_request_send_to(&self->host, thread->tid, &unblock)) {
                continue;
            }
        }
        self->waited_for.items[i] = self->waited_for.items[--self->waited_for.count];
    }
    ecoprof_error ignored;
    if (!wake_count || zp_request_send(&self->host, &wake, &ignored)) return;
    for (size_t i = 0; i < wake_count; i++) ZP_PUSH(&self->waited_for, ((outsider){woken[i], 0}));
}

static void look_for_threads(zp_attachment *self) {
    zp_tids tids = zp_tasks_list(self->host.pid);
    for (size_t i = 0; i < tids.count; i++)
        if (!(*zp_map_at(&self->known_tids, (uint64_t)tids.items[i]))++)
            ZP_PUSH(&self->waited_for, (outsider){tids.items[i], 0});
    free(tids.items);
}

static bool attach_agent(zp_attachment *self, const zp_attach_options *options,
                         ecoprof_error *error) {
    if (!zp_host_admits_agent(&self->host, error) || !start_agent(self, options, error))
        return false;
    look_for_threads(self);
    wake_threads(self);
    return true;
}

static bool attach_sampler(zp_attachment *self, const zp_attach_options *options,
                           ecoprof_error *error) {
    self->facts.is_time_only = true;
    self->sampler = zp_sampler_start(&self->host, options->hz, self->output, error);
    return self->sampler != NULL;
}

static bool fall_back(zp_attachment *self, const zp_attach_options *options,
                      const ecoprof_error *error) {
    ecoprof_error second;
    (void)snprintf(self->facts.time_only_reason, sizeof self->facts.time_only_reason, "%.500s",
                   error->message);
    return self->host.is_ptrace_refused && attach_sampler(self, options, &second);
}

static void free_attachment(zp_attachment *self) {
    if (self->recording_fd >= 0) close(self->recording_fd);
    zp_sampler_free(self->sampler);
    zp_host_close(&self->host);
    zp_map_free(&self->known_tids);
    free(self->waited_for.items);
    free(self->output);
    free(self);
}

zp_attachment *zp_attach(const zp_attach_options *options, ecoprof_error *error) {
    zp_attachment *self = zp_allocate(1, sizeof *self);
    self->recording_fd = -1;
    self->output = zp_format("%s", options->output);
    if (zp_host_open(&self->host, options->pid, error) &&
        (options->is_time_only
             ? attach_sampler(self, options, error)
             : attach_agent(self, options, error) || fall_back(self, options, error))) {
        self->facts.target.pid = self->host.pid;
        return self;
    }
    free_attachment(self);
    return NULL;
}

const zp_attachment_facts *zp_attachment_describe(const zp_attachment *self) {
    return &self->facts;
}

static zp_ending ending_of(const zp_attachment *self) {
    uint32_t ending = ZP_ENDING_RUNNING;
    zp_file_read(self->recording_fd, offsetof(zp_recording_header, ending), &ending, sizeof ending);
    return ending;
}

static bool write_word(const zp_attachment *self, size_t offset, uint32_t word) {
    return pwrite(self->recording_fd, &word, sizeof word, (off_t)offset) == sizeof word;
}

/* A child that it has cloned may hold the lock for longer than the process lives. */
static bool is_alive(const zp_attachment *self) {
    return zp_recording_is_locked(self->recording_fd) && zp_task_living(self->host.pid);
}

bool zp_attachment_tend(zp_attachment *self) {
    if (self->sampler) return zp_sampler_tend(self->sampler);
    write_word(self, offsetof(zp_recording_header, heartbeat), ++self->heartbeat);
    /* A thread that was being created as the hooks went in is there by now. */
    if (self->heartbeat == TENDS_PER_LOOK) look_for_threads(self);
    if (self->heartbeat < TENDS_PER_LOOK || self->heartbeat % TENDS_PER_LOOK == 0)
        wake_threads(self);
    return is_alive(self) && ending_of(self) != ZP_ENDING_DETACHED;
}

bool zp_attachment_detach(zp_attachment *self, ecoprof_error *error) {
    if (self->sampler) zp_sampler_stop(self->sampler);
    if (self->sampler || !is_alive(self)) return true;
    ecoprof_error ignored;
    zp_host_survey(&self->host);
    if (send_command(&self->host, ZP_ATTACH_DETACH, error)) {
        release(&self->host, &ignored); /* or the next attachment does it */
        return true;
    }
    if (!is_alive(self)) return true;
    write_word(self, offsetof(zp_recording_header, ending), ZP_ENDING_DETACHED);
    return false;
}

ecoprof *zp_attachment_finish(zp_attachment *self, bool omit_source, ecoprof_error *error) {
    zp_writer_options options = {.executable_fd = self->host.executable_fd,
                                 .root = self->host.root,
                                 .omit_source = omit_source};
    const char *path =
        self->sampler ? zp_sampler_save(self->sampler, error) : self->facts.target.recording.path;
    ecoprof *profile = path ? zp_recording_finish(path, self->output, &options, error) : NULL;
    free_attachment(self);
    return profile;
}
