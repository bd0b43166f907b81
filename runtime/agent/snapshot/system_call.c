#include "snapshot/system_call.h"

#include "arch/text.h"
#include "sample/clocks.h"
#include "trace/now.h"

#include <errno.h>
#include <string.h>

#define SYSCALL_BYTES 2
#define MOVE_TO_EAX 0xb8
#define MOVE_BYTES 5
/* More than libc puts on the stack between a hook and the system call. */
#define WRAPPER_STACK_BYTES 1024

ZP_THREAD_LOCAL zp_timed_call *zp_timed_call_now;

size_t zp_read_task_file(uint32_t tid, const char *name, char *text, size_t capacity) {
    char file[64];
    zp_text path = ZP_TEXT(file);
    zp_text_add(&path, "/proc/self/task/");
    zp_text_add_number(&path, tid);
    zp_text_add(&path, "/");
    zp_text_add(&path, name);
    return zp_read_file(file, text, capacity);
}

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

/* The instruction leaves its return address in rcx, and the kernel steps back to restart it. */
bool zp_is_in_system_call(const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    uintptr_t ahead = (uintptr_t)registers[REG_RCX] - (uintptr_t)registers[REG_RIP];
    return ahead == 0 || ahead == SYSCALL_BYTES;
}

/* The context has lost the number, but libc nearly always loads it just before the call. */
static long number_of(const greg_t *registers, const zp_system_call *seen) {
    uintptr_t pc = (uintptr_t)registers[REG_RIP], move = pc - SYSCALL_BYTES - MOVE_BYTES;
    if (seen->pc == pc && seen->sp == (uintptr_t)registers[REG_RSP] &&
        seen->arguments[0] == (uintptr_t)registers[REG_RDI] && seen->number != SYS_restart_syscall)
        return (long)seen->number;
    uint32_t number = 0;
    if (!zp_is_readable(move) || *(const uint8_t *)move != MOVE_TO_EAX) return -1;
    memcpy(&number, (const void *)(move + 1), sizeof number);
    return number < 1024 ? (long)number : -1;
}

static bool is_program_signal_due(const ucontext_t *context) {
    uint64_t pending = 0, blocked = 0;
    zp_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    memcpy(&blocked, &context->uc_sigmask, sizeof blocked);
    return pending & ~blocked & ~ZP_SIGNAL_BIT(ZP_SIGNAL);
}

static zp_timed_call *timed_call_at(const greg_t *registers) {
    zp_timed_call *call = zp_timed_call_now;
    bool is_just_above = (uintptr_t)call - (uintptr_t)registers[REG_RSP] < WRAPPER_STACK_BYTES;
    return is_just_above && call->self == call ? call : NULL;
}

static void shorten_milliseconds(zp_timed_call *call, greg_t *timeout) {
    uint64_t spent_ms = (zp_now_ns() - call->since_ns) / ZP_NS_PER_MS;
    int whole_ms = (int)*timeout;
    if (whole_ms <= 0) return;
    *timeout = spent_ms < (uint64_t)whole_ms ? whole_ms - (greg_t)spent_ms : 0;
    call->since_ns += spent_ms * ZP_NS_PER_MS;
}

struct timespec zp_time_left(struct timespec whole, uint64_t spent_ns) {
    struct timespec left = {whole.tv_sec - (time_t)(spent_ns / ZP_NS_PER_S),
                            whole.tv_nsec - (long)(spent_ns % ZP_NS_PER_S)};
    if (left.tv_nsec < 0)
        left = (struct timespec){left.tv_sec - 1, left.tv_nsec + (long)ZP_NS_PER_S};
    return left.tv_sec < 0 ? (struct timespec){0} : left;
}

static void shorten_timespec(zp_timed_call *call, greg_t *timeout) {
    if (!*timeout) return;
    uint64_t now_ns = zp_now_ns();
    call->left = zp_time_left(*(const struct timespec *)*timeout, now_ns - call->since_ns);
    call->since_ns = now_ns;
    *timeout = (greg_t)&call->left;
}

/* For select and ppoll the kernel has done this, in libc's copy of the timeout. */
static void shorten_timeout(zp_timed_call *call, long number, greg_t *registers) {
    bool is_sleep = number == SYS_clock_nanosleep && !(registers[REG_RSI] & TIMER_ABSTIME);
    if (is_sleep && registers[REG_R10]) {
        registers[REG_RDX] = registers[REG_R10];
    } else if (number == SYS_nanosleep && registers[REG_RSI]) {
        registers[REG_RDI] = registers[REG_RSI];
    } else if (call && call->number == number) {
        clockid_t clock = (clockid_t)registers[REG_RDI];
        if (is_sleep && clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID)
            shorten_timespec(call, &registers[REG_RDX]);
        if (number == SYS_rt_sigtimedwait) shorten_timespec(call, &registers[REG_RDX]);
        if (number == SYS_epoll_pwait2) shorten_timespec(call, &registers[REG_R10]);
        if (number == SYS_poll) shorten_milliseconds(call, &registers[REG_RDX]);
        if (number == SYS_epoll_wait || number == SYS_epoll_pwait)
            shorten_milliseconds(call, &registers[REG_R10]);
    }
}

void zp_system_call_restart(ucontext_t *context, const zp_system_call *seen) {
    greg_t *registers = context->uc_mcontext.gregs;
    if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP]) return;
    zp_timed_call *call = timed_call_at(registers);
    long number = number_of(registers, seen);
    if (number < 0 && call) number = call->number;
    /* These two have done part of their work. */
    if (number < 0 || number == SYS_close || number == SYS_connect) return;
    if (is_program_signal_due(context)) return;
    shorten_timeout(call, number, registers);
    registers[REG_RAX] = number;
    registers[REG_RIP] -= SYSCALL_BYTES;
}
