#include "core/signal/system_call.h"

#include "base/now.h"
#include "base/text.h"
#include "core/signal/signal.h"
#include "machine/context.h"

#include <errno.h>
#include <string.h>

/* More than libc puts on the stack between a hook and the system call. */
#define WRAPPER_STACK_BYTES 1024

static uintptr_t next_hex(const char **cursor) {
    const char *digits = zp_after_prefix(*cursor, " 0x");
    if (!digits) return 0;
    *cursor = digits;
    return zp_parse_number(cursor, 16);
}

/* The file holds "running", "-1 sp pc", or "number arguments sp pc". */
zp_system_call zp_system_call_of(uint32_t tid) {
    char line[256];
    zp_system_call call = {0};
    zp_read_task_file(tid, "syscall", line, sizeof line);
    const char *cursor = line;
    call.number = zp_parse_number(&cursor, 10);
    if (cursor == line) return call;
    for (size_t i = 0; i < 6; i++) call.arguments[i] = next_hex(&cursor);
    call.sp = next_hex(&cursor);
    call.pc = next_hex(&cursor);
    return call;
}

static long number_of(ucontext_t *context, const zp_system_call *seen) {
    bool is_same = seen->pc == zp_context_pc(context) && seen->sp == zp_context_sp(context) &&
                   ZP_CALL_KEEPS_FIRST_ARGUMENT &&
                   seen->arguments[0] == *zp_context_call_argument(context, 0) &&
                   seen->number != SYS_restart_syscall;
    return is_same ? (long)seen->number : zp_context_call_number(context);
}

static bool is_program_signal_due(const ucontext_t *context) {
    uint64_t pending = 0, blocked = 0;
    zp_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    memcpy(&blocked, &context->uc_sigmask, sizeof blocked);
    return pending & ~blocked & ~ZP_SIGNAL_BIT(ZP_SIGNAL);
}

static zp_timed_call *timed_call_at(uintptr_t sp) {
    zp_timed_call *call = zp_local.timed_call;
    bool is_just_above = (uintptr_t)call - sp < WRAPPER_STACK_BYTES;
    return is_just_above && call->self == call ? call : NULL;
}

static void shorten_milliseconds(zp_timed_call *call, uintptr_t *timeout) {
    uint64_t spent_ms = (zp_now_ns() - call->since_ns) / ZP_NS_PER_MS;
    int whole_ms = (int)*timeout;
    if (whole_ms <= 0) return;
    *timeout = spent_ms < (uint64_t)whole_ms ? (uint64_t)whole_ms - spent_ms : 0;
    call->since_ns += spent_ms * ZP_NS_PER_MS;
}

struct timespec zp_time_left(struct timespec whole, uint64_t spent_ns) {
    struct timespec left = {whole.tv_sec - (time_t)(spent_ns / ZP_NS_PER_S),
                            whole.tv_nsec - (long)(spent_ns % ZP_NS_PER_S)};
    if (left.tv_nsec < 0)
        left = (struct timespec){left.tv_sec - 1, left.tv_nsec + (long)ZP_NS_PER_S};
    return left.tv_sec < 0 ? (struct timespec){0} : left;
}

static void shorten_timespec(zp_timed_call *call, uintptr_t *timeout) {
    if (!*timeout) return;
    uint64_t now_ns = zp_now_ns();
    call->left = zp_time_left(*(const struct timespec *)*timeout, now_ns - call->since_ns);
    call->since_ns = now_ns;
    *timeout = (uintptr_t)&call->left;
}

/* For select and ppoll the kernel has done this, in libc's copy of the timeout. */
static void shorten_timeout(zp_timed_call *call, long number, ucontext_t *context) {
    uintptr_t *arguments[4];
    for (unsigned i = 0; i < 4; i++) arguments[i] = zp_context_call_argument(context, i);
    bool is_sleep = number == SYS_clock_nanosleep && !(*arguments[1] & TIMER_ABSTIME);
    if (is_sleep && *arguments[3]) {
        *arguments[2] = *arguments[3];
    } else if (number == SYS_nanosleep && *arguments[1]) {
        *arguments[0] = *arguments[1];
    } else if (call && call->number == number) {
        clockid_t clock = (clockid_t)*arguments[0];
        if (is_sleep && clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID)
            shorten_timespec(call, arguments[2]);
        if (number == SYS_rt_sigtimedwait) shorten_timespec(call, arguments[2]);
        if (number == SYS_epoll_pwait2) shorten_timespec(call, arguments[3]);
        if (number == ZP_SYS_POLL && number != SYS_ppoll) shorten_milliseconds(call, arguments[2]);
        if (number == ZP_SYS_EPOLL_WAIT || number == SYS_epoll_pwait)
            shorten_milliseconds(call, arguments[3]);
    }
}

void zp_system_call_restart(ucontext_t *context, const zp_system_call *seen) {
    if (!zp_context_is_after_system_call(context) || zp_context_call_result(context) != -EINTR)
        return;
    zp_timed_call *call = timed_call_at(zp_context_sp(context));
    long number = number_of(context, seen);
    if (number < 0 && call) number = call->number;
    /* These two have done part of their work. */
    if (number < 0 || number == SYS_close || number == SYS_connect) return;
    if (is_program_signal_due(context)) return;
    if (!ZP_CALL_KEEPS_FIRST_ARGUMENT) {
        uintptr_t *result = zp_context_call_argument(context, 0);
        if (number == SYS_futex) *result = 0; /* whoever waits on one must expect that */
        if (!call || call->number != number) return;
        *result = call->first_argument;
    }
    shorten_timeout(call, number, context);
    zp_context_repeat_call(context, number);
}
