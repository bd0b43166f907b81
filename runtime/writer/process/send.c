/* The sender's side of abi/control.h. The mailbox is read and written with system calls and never
 * mapped, so a recording that is cut meanwhile cannot fault. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "abi/control.h"
#include "system/clocks.h"
#include "writer/base/files.h"
#include "writer/process/tasks.h"
#include "writer/recording/reader.h"

enum {
    POLL_US = 500,
    RESEND_MS = 10,
    TAKE_UP_MS = 1500,
    /* A snapshot first waits for the scan of the one before. */
    ANSWER_MS = 60000,
};

#define MAILBOX(field) offsetof(zp_recording_header, control.field)

typedef struct {
    const zp_target *process;
    const zp_order *order;
    int fd;
    uint32_t serial;
    ecoprof_error *error;
} exchange;

static uint32_t peek(const exchange *self, size_t offset, size_t size_bytes) {
    uint32_t value = 0;
    return zp_file_read(self->fd, offset, &value, size_bytes) ? value : 0;
}

static bool is_pending(const exchange *self) {
    return peek(self, MAILBOX(is_pending), 1);
}

static bool set_pending(const exchange *self, uint8_t value) {
    atomic_thread_fence(memory_order_release); /* the request is there before the flag */
    return pwrite(self->fd, &value, 1, MAILBOX(is_pending)) == 1;
}

static bool can_answer(const exchange *self) {
    pid_t pid = self->process->pid;
    zp_target_state state = zp_target_state_of(self->process);
    if (state == ZP_TARGET_HAS_ENDED) return zp_target_explain_end(self->process, self->error);
    if (state == ZP_TARGET_IS_STOPPED && !self->order->wake && !self->order->is_debugged)
        return ecoprof_fail(self->error,
                            "process %d is stopped, so it cannot answer; continue it in its "
                            "debugger, or with `kill -CONT %d`",
                            pid, pid);
    return true;
}

/* The kernel frees the lock of a sender that dies. */
static bool take_turn(const exchange *self) {
    struct flock lock = {.l_type = F_WRLCK, .l_len = 1};
    for (int64_t start_ms = zp_time_ms(CLOCK_MONOTONIC); fcntl(self->fd, F_OFD_SETLK, &lock) != 0;
         usleep(POLL_US)) {
        if (!can_answer(self)) return false;
        if (zp_time_ms(CLOCK_MONOTONIC) - start_ms > TAKE_UP_MS)
            return ecoprof_fail(self->error,
                                "another zprof is still busy with process %d; try again",
                                self->process->pid);
    }
    return true;
}

static bool post(exchange *self) {
    static const zp_control_command commands[] = {
        [ZP_ORDER_START] = ZP_CONTROL_START,
        [ZP_ORDER_STOP] = ZP_CONTROL_STOP,
        [ZP_ORDER_SNAPSHOT] = ZP_CONTROL_SNAPSHOT,
        [ZP_ORDER_DELETE_SNAPSHOT] = ZP_CONTROL_DELETE_SNAPSHOT,
        [ZP_ORDER_EXACT] = ZP_CONTROL_EXACT,
        [ZP_ORDER_LIGHT] = ZP_CONTROL_LIGHT,
    };
    self->serial = peek(self, MAILBOX(request.serial), sizeof self->serial) + 1;
    if (self->serial == peek(self, MAILBOX(answered_serial), sizeof self->serial)) self->serial++;
    zp_control_request request = {self->serial, commands[self->order->kind], self->order->uid, ""};
    (void)snprintf(request.title, sizeof request.title, "%s", self->order->title ?: "");
    return (set_pending(self, 0) &&
            pwrite(self->fd, &request, sizeof request, MAILBOX(request)) == sizeof request &&
            set_pending(self, 1)) ||
           ecoprof_fail(self->error, "cannot write to %s: %s; make room on its disk",
                        self->process->recording.path, strerror(errno));
}

static bool signal_until_taken(const exchange *self) {
    pid_t pid = self->process->pid;
    int64_t start_ms = zp_time_ms(CLOCK_MONOTONIC), sent_ms = start_ms - RESEND_MS;
    for (unsigned attempt = 0; is_pending(self); usleep(POLL_US)) {
        if (zp_time_ms(CLOCK_MONOTONIC) - sent_ms < RESEND_MS) continue;
        if (!can_answer(self)) return false;
        int cause = zp_task_wake(pid, attempt++);
        sent_ms = zp_time_ms(CLOCK_MONOTONIC);
        if (cause == EPERM)
            return ecoprof_fail(self->error,
                                "you may not signal process %d; run zprof as its user or as root",
                                pid);
        if (sent_ms - start_ms > TAKE_UP_MS)
            return ecoprof_fail(self->error, "process %d did not answer: %s; try again later", pid,
                                cause == EAGAIN ? "all its threads have SIGURG blocked"
                                                : "it is frozen, or is waiting for a disk");
    }
    return true;
}

static bool wake(const exchange *self) {
    const zp_order *order = self->order;
    bool is_taken =
        order->wake ? order->wake(order->wake_context, self->error) : signal_until_taken(self);
    if (is_taken && is_pending(self))
        is_taken = ecoprof_fail(self->error, "process %d did not take up the command; try again",
                                self->process->pid);
    if (!is_taken) set_pending(self, 0);
    return is_taken;
}

static bool await_answer(const exchange *self) {
    int64_t start_ms = zp_time_ms(CLOCK_MONOTONIC);
    for (; peek(self, MAILBOX(answered_serial), sizeof self->serial) != self->serial;
         usleep(POLL_US)) {
        if (!can_answer(self)) return false;
        if (zp_time_ms(CLOCK_MONOTONIC) - start_ms > ANSWER_MS)
            return ecoprof_fail(self->error,
                                "process %d has not finished the command in a minute; see whether "
                                "the machine is short of memory",
                                self->process->pid);
    }
    return true;
}

static bool explain_refusal(const exchange *self) {
    pid_t pid = self->process->pid;
    if (self->order->kind == ZP_ORDER_DELETE_SNAPSHOT)
        return ecoprof_fail(self->error, "process %d has no snapshot %u; list them first", pid,
                            self->order->uid);
    zp_target_mode mode = zp_target_mode_of(self->process);
    bool is_switch = self->order->kind == ZP_ORDER_EXACT || self->order->kind == ZP_ORDER_LIGHT;
    if (is_switch && mode == ZP_TARGET_IS_EXACT)
        return ecoprof_fail(
            self->error,
            "process %d counts every block and cannot switch; start it with --light or ZPROF=light",
            pid);
    if (self->order->kind == ZP_ORDER_SNAPSHOT && mode == ZP_TARGET_IS_LIGHT)
        return ecoprof_fail(self->error,
                            "a snapshot needs every block, and process %d is in light mode; `echo "
                            "exact | zprof console %d` counts them from now on",
                            pid, pid);
    return ecoprof_fail(self->error, "process %d could not %s; `zprof view --pid %d` says why", pid,
                        self->order->kind == ZP_ORDER_SNAPSHOT ? "take a snapshot" : "do that",
                        pid);
}

bool zp_target_send(const zp_target *process, zp_order *order, ecoprof_error *error) {
    exchange self = {.process = process, .order = order, .error = error};
    if (!can_answer(&self)) return false;
    self.fd = open(process->recording.path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (self.fd < 0)
        return ecoprof_fail(error, "cannot write to %s: %s; run zprof as its owner or as root",
                            process->recording.path, strerror(errno));
    bool is_answered = take_turn(&self) && post(&self) && wake(&self) && await_answer(&self);
    uint32_t result = peek(&self, MAILBOX(result), sizeof result);
    close(self.fd);
    if (!is_answered) return false;
    order->was_refused = !result;
    if (!result) return explain_refusal(&self);
    if (order->kind == ZP_ORDER_SNAPSHOT) order->uid = result;
    return true;
}
