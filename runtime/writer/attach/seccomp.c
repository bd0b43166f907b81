#include "writer/attach/seccomp.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

/* What the loader, malloc and the agent may call, beside perf_event_open. */
/* clang-format off */
#define NEEDED_CALLS(X) \
    X(openat) X(read) X(pread64) X(close) X(fstat) X(newfstatat) X(mmap) X(mprotect) X(munmap) \
    X(madvise) X(munlock) X(mremap) X(mincore) X(brk) X(futex) X(getpid) X(getppid) X(gettid) \
    X(getcwd) X(prlimit64) X(flock) X(ftruncate) X(fstatfs) X(fallocate) X(fcntl) X(unlinkat) \
    X(readlinkat) X(faccessat) X(getdents64) X(timer_create) X(timer_settime) X(timer_delete) \
    X(clock_gettime) X(rt_sigaction) X(rt_sigprocmask) X(rt_sigpending) X(rt_sigtimedwait) \
    X(rt_sigreturn) X(rt_sigqueueinfo) X(rt_tgsigqueueinfo) X(tgkill) X(prctl) X(getrusage) \
    X(sched_yield) X(nanosleep) X(restart_syscall) X(clone) X(wait4) X(waitid) X(write) \
    X(pwrite64) X(close_range) X(sigaltstack)
/* clang-format on */
#define CALL_ROW(name) {SYS_##name, #name},

static const struct {
    uint32_t number;
    const char *name;
} needed_calls[] = {NEEDED_CALLS(CALL_ROW)};

/* The arguments are not known, so a value may be unknown, and a test of it goes both ways. */
#define UNKNOWN (-1)
#define UNREACHED (-2)

static int64_t load(uint32_t offset, uint32_t number) {
    if (offset == offsetof(struct seccomp_data, nr)) return number;
    if (offset == offsetof(struct seccomp_data, arch)) return zp_audit_architecture();
    return UNKNOWN;
}

static bool is_fatal(uint32_t action) {
    action &= SECCOMP_RET_ACTION_FULL;
    return action != SECCOMP_RET_ALLOW && action != SECCOMP_RET_LOG &&
           action != SECCOMP_RET_ERRNO && action != SECCOMP_RET_TRACE &&
           action != SECCOMP_RET_USER_NOTIF;
}

static bool test_holds(struct sock_filter step, uint32_t value) {
    switch (BPF_OP(step.code)) {
    case BPF_JEQ:
        return value == step.k;
    case BPF_JGT:
        return value > step.k;
    case BPF_JGE:
        return value >= step.k;
    default:
        return value & step.k;
    }
}

static int64_t value_after(struct sock_filter step, int64_t value, uint32_t number) {
    if (step.code == (BPF_LD | BPF_W | BPF_ABS)) return load(step.k, number);
    if (step.code == (BPF_ALU | BPF_AND | BPF_K) && value != UNKNOWN) return value & step.k;
    unsigned class = BPF_CLASS(step.code);
    return class == BPF_ST || class == BPF_STX || class == BPF_LDX ? value : UNKNOWN;
}

typedef struct {
    int64_t *values; /* of the accumulator, on arrival at each step */
    size_t count;
} arrivals;

static void arrive(const arrivals *at, size_t index, int64_t value) {
    if (index >= at->count) return;
    at->values[index] =
        at->values[index] == UNREACHED || at->values[index] == value ? value : UNKNOWN;
}

/* Filters only jump forwards, so one pass sees every way through. */
static bool may_kill(const struct sock_filter *steps, size_t count, uint32_t number) {
    arrivals at = {zp_allocate(count, sizeof(int64_t)), count};
    for (size_t i = 1; i < count; i++) at.values[i] = UNREACHED;
    bool kills = false;
    for (size_t i = 0; i < count && !kills; i++) {
        struct sock_filter step = steps[i];
        int64_t value = at.values[i];
        if (value == UNREACHED) continue;
        if (BPF_CLASS(step.code) == BPF_RET) {
            kills = BPF_RVAL(step.code) != BPF_K || is_fatal(step.k);
        } else if (step.code == (BPF_JMP | BPF_JA)) {
            arrive(&at, i + 1 + step.k, value);
        } else if (BPF_CLASS(step.code) == BPF_JMP) {
            bool is_known = value != UNKNOWN && BPF_SRC(step.code) == BPF_K;
            bool holds = is_known && test_holds(step, (uint32_t)value);
            if (!is_known || holds) arrive(&at, i + 1 + step.jt, value);
            if (!holds) arrive(&at, i + 1 + step.jf, value);
        } else {
            arrive(&at, i + 1, value_after(step, value, number));
        }
    }
    free(at.values);
    return kills;
}

void zp_seccomp_judge(zp_tracee *tracee, void *context) {
    zp_seccomp_verdict *verdict = context;
    struct sock_filter steps[BPF_MAXINSNS];
    long count;
    for (unsigned long index = 0;
         (count = ptrace(PTRACE_SECCOMP_GET_FILTER, tracee->tid, index, steps)) > 0; index++) {
        verdict->kills_for_perf |= may_kill(steps, (size_t)count, SYS_perf_event_open);
        for (size_t i = 0; i < ZP_COUNT_OF(needed_calls) && !verdict->fatal_call; i++)
            if (may_kill(steps, (size_t)count, needed_calls[i].number))
                verdict->fatal_call = needed_calls[i].name;
    }
    verdict->is_unreadable |= errno != ENOENT;
}
