#include "base/system.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/resource.h>

uint64_t zp_clock_ns(clockid_t clock) {
    struct timespec now = {0};
    zp_syscall(SYS_clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * ZP_NS_PER_S + (uint64_t)now.tv_nsec;
}

uint64_t zp_resource_limit(int resource) {
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    zp_syscall(SYS_prlimit64, 0, resource, NULL, &limit);
    return limit.rlim_cur;
}

void zp_lift_resource_limit(int resource) {
    struct rlimit limit = {0};
    zp_syscall(SYS_prlimit64, 0, resource, NULL, &limit);
    limit.rlim_cur = limit.rlim_max;
    zp_syscall(SYS_prlimit64, 0, resource, &limit, NULL);
}

bool zp_is_readable(uintptr_t address) {
    /* The kernel copies the mask before it rejects the operation, so nothing changes. */
    const int no_operation = -1;
    uintptr_t word = address & ~(sizeof(uint64_t) - 1);
    return word && zp_syscall(SYS_rt_sigprocmask, no_operation, word, NULL, 8) == -EINVAL;
}

uintptr_t zp_word_at(uintptr_t address) {
    return zp_is_readable(address) ? *(const uintptr_t *)address : 0;
}

size_t zp_read_file(const char *path, char *text, size_t capacity) {
    long length = 0;
    long fd = zp_open(path, O_RDONLY | O_CLOEXEC, 0);
    if (fd >= 0) {
        length = zp_syscall(SYS_read, fd, text, capacity - 1);
        zp_syscall(SYS_close, fd);
    }
    if (length < 0) length = 0;
    text[length] = '\0';
    return (size_t)length;
}

size_t zp_read_task_file(uint32_t tid, const char *name, char *text, size_t capacity) {
    char file[64];
    zp_text path = ZP_TEXT(file);
    zp_text_add(&path, "/proc/self/task/");
    zp_text_add_number(&path, tid);
    zp_text_add(&path, "/");
    zp_text_add(&path, name);
    return zp_read_file(file, text, capacity);
}

void zp_sleep_ns(uint64_t duration_ns) {
    int never_woken = 0;
    const struct timespec duration = {.tv_nsec = (long)duration_ns};
    zp_syscall(SYS_futex, &never_woken, FUTEX_WAIT_PRIVATE, 0, &duration);
}

uint64_t zp_change_signal_mask(int how, uint64_t signals) {
    uint64_t previous = 0;
    zp_syscall(SYS_rt_sigprocmask, how, &signals, &previous, sizeof signals);
    return previous;
}

_Atomic uint64_t zp_ignored_signals;

uint64_t zp_block_signals(void) {
    return zp_change_signal_mask(SIG_BLOCK, ~zp_ignored_signals);
}
