#include "writer/attach/threads.h"

#include <linux/futex.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "containers/strings.h"
#include "writer/attach/processor.h"
#include "writer/process/tasks.h"

static void read_status_line(zp_thread_view *view, const char *name, const char *value) {
    uint64_t number = strtoull(value, NULL, 10);
    if (strcmp(name, "Name") == 0) (void)snprintf(view->name, sizeof view->name, "%s", value);
    if (strcmp(name, "State") == 0) view->state = *value;
    if (strcmp(name, "TracerPid") == 0) view->tracer = (pid_t)number;
    if (strcmp(name, "NSpid") == 0)
        view->own_tid = (pid_t)strtol(strrchr(value, '\t') ?: value, NULL, 10);
    if (strcmp(name, "SigBlk") == 0) view->mask = strtoull(value, NULL, 16);
    if (zp_ends_with(name, "Pnd")) view->pending_signals |= strtoull(value, NULL, 16);
    if (strcmp(name, "SigCgt") == 0) view->handled_signals = strtoull(value, NULL, 16);
    if (strcmp(name, "Seccomp") == 0) view->seccomp_mode = (unsigned)number;
    if (strcmp(name, "Seccomp_filters") == 0) view->filter_count = (unsigned)number;
    if (zp_ends_with(name, "_ctxt_switches")) view->switch_count += number;
    view->has_shadow_stack |= zp_status_shows_shadow_stack(name, value);
}

static zp_fragility fragile_with(bool has_timeout) {
    return has_timeout ? ZP_FRAGILE_TIMED : ZP_FRAGILE_ENDLESS;
}

static zp_fragility fragility_of(long call, const uint64_t arguments[6]) {
    if (call == SYS_epoll_pwait || zp_is_old_epoll_call(call))
        return fragile_with((int)arguments[3] >= 0);
    if (call == SYS_epoll_pwait2 || call == SYS_semtimedop) return fragile_with(arguments[3]);
    if (call == SYS_rt_sigtimedwait) return fragile_with(arguments[2]);
    if (call == SYS_semop) return ZP_FRAGILE_ENDLESS;
    bool may_use_socket = call == SYS_read || call == SYS_readv || call == SYS_recvfrom ||
                          call == SYS_recvmsg || call == SYS_accept || call == SYS_accept4;
    return may_use_socket ? ZP_FRAGILE_TIMED : ZP_NOT_FRAGILE;
}

bool zp_call_may_be_fragile(long number) {
    return fragility_of(number, (const uint64_t[6]){0}) != ZP_NOT_FRAGILE;
}

/* The file holds "running", "-1 sp pc", or "number arguments sp pc". */
zp_sleep zp_sleep_of(pid_t tid) {
    zp_sleep sleep = {.call = -1};
    char line[256] = "", *field = line;
    FILE *file = zp_task_open(tid, "syscall");
    if (file && fgets(line, sizeof line, file) && line[0] >= '0' && line[0] <= '9') {
        sleep.call = strtol(line, &field, 10);
        for (size_t i = 0; i < ZP_COUNT_OF(sleep.arguments); i++)
            sleep.arguments[i] = strtoull(field, &field, 16);
        sleep.sp = strtoull(field, &field, 16);
        sleep.pc = strtoull(field, &field, 16);
    }
    if (file) (void)fclose(file);
    return sleep;
}

static void read_call(zp_thread_view *view, pid_t tid) {
    zp_sleep sleep = zp_sleep_of(tid);
    const uint64_t *arguments = sleep.arguments;
    view->call = sleep.call;
    view->second_argument = arguments[1], view->sp = sleep.sp, view->pc = sleep.pc;
    /* Such a call would return with what it has so far. */
    view->is_gathering = (view->call == SYS_recvfrom && arguments[3] & MSG_WAITALL) ||
                         (view->call == SYS_recvmsg && arguments[2] & MSG_WAITALL);
    if (!view->is_gathering) view->fragility = fragility_of(view->call, arguments);
}

zp_thread_view zp_thread_view_of(pid_t tid) {
    zp_thread_view view = {.own_tid = tid, .call = -1};
    FILE *status = zp_task_open(tid, "status");
    char line[256];
    while (status && fgets(line, sizeof line, status)) {
        char *value = strstr(line, ":\t");
        if (!value) continue;
        value[0] = value[strcspn(value, "\n")] = '\0';
        read_status_line(&view, line, value + 2);
    }
    if (status) (void)fclose(status);
    if (view.state == 'S') read_call(&view, tid);
    return view;
}

bool zp_call_only_waits(long number) {
    static const long calls[] = {
        SYS_read,        SYS_readv,        SYS_recvfrom,        SYS_recvmsg,
        SYS_accept,      SYS_accept4,      SYS_ppoll,           SYS_pselect6,
        SYS_epoll_pwait, SYS_epoll_pwait2, SYS_nanosleep,       SYS_clock_nanosleep,
        SYS_futex,       SYS_wait4,        SYS_waitid,          SYS_rt_sigsuspend,
        SYS_flock,       SYS_fcntl,        SYS_rt_sigtimedwait, SYS_restart_syscall,
        SYS_msgrcv,      SYS_semop,        SYS_semtimedop,      SYS_mq_timedreceive,
    };
    for (size_t i = 0; i < ZP_COUNT_OF(calls); i++)
        if (calls[i] == number) return true;
    return zp_is_old_waiting_call(number);
}

bool zp_thread_may_be_stopped(const zp_thread_view *view) {
    return view->state == 'R' || (zp_call_only_waits(view->call) && !view->is_gathering);
}

/* Condition variables, semaphores and joins use FUTEX_WAIT_BITSET. */
bool zp_call_waits_for_lock(long number, uint64_t second_argument) {
    return number == SYS_futex && (second_argument & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET;
}
