/* The agent's way to the kernel. These calls bypass libc, so they leave errno alone, are no
 * cancellation points, reach no hook and are safe in a signal handler. A failure is -errno. */
#ifndef ZP_AGENT_SYSTEM_H
#define ZP_AGENT_SYSTEM_H

#include "machine/cpu.h"
#include "machine/syscall.h"

#include <assert.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ZP_INLINE static inline __attribute__((always_inline))
/* Lets other files reach a variable directly, and before the agent is relocated. */
#define ZP_INTERNAL extern __attribute__((visibility("hidden")))
#define ZP_EXPORT __attribute__((visibility("default")))
#define ZP_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local

#define ZP_NS_PER_MS UINT64_C(1000000)
#define ZP_NS_PER_S UINT64_C(1000000000)

#define ZP_SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                           \
    zp_syscall6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
/* zp_syscall(SYS_name, up to six arguments) */
#define zp_syscall(...) ZP_SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

static inline long zp_open(const char *path, int flags, int mode) {
    return zp_syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

static inline long zp_unlink(const char *path) {
    return zp_syscall(SYS_unlinkat, AT_FDCWD, path, 0);
}

static inline uint64_t zp_smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t zp_larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline size_t zp_round_up(size_t size, size_t power_of_two) {
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

static inline uint64_t zp_mix(uint64_t digest, uint64_t value) {
    return ((digest << 27 | digest >> 37) ^ value) * UINT64_C(0x9e3779b97f4a7c15);
}

/* The exact CPU time of any thread of the process. */
#define ZP_CLOCK_OF_THREAD(tid) ((clockid_t)(~(tid) << 3 | 6))

/* Returns 0 if the kernel has no such clock. */
uint64_t zp_clock_ns(clockid_t clock);

/* The soft limit. */
uint64_t zp_resource_limit(int resource);

/* Raises the soft limit to the hard one. */
void zp_lift_resource_limit(int resource);

bool zp_is_readable(uintptr_t address);

/* The word at `address`, or 0 if it cannot be read. */
uintptr_t zp_word_at(uintptr_t address);

/* Reads the start of a file into `text`, which it ends with NUL. Returns the length, or 0. */
size_t zp_read_file(const char *path, char *text, size_t capacity);

/* The same for /proc/self/task/<tid>/<name>. */
size_t zp_read_task_file(uint32_t tid, const char *name, char *text, size_t capacity);

/* Sleeps for less than a second. Use this and never nanosleep: that makes the kernel forget the
 * sleep which `zprof attach` has interrupted in this thread, and the program's call then fails. */
void zp_sleep_ns(uint64_t duration_ns);

/* The kernel's signal mask is one word. */
#define ZP_SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

/* Returns the thread's mask as it was. */
uint64_t zp_change_signal_mask(int how, uint64_t signals);

/* The signals that the program is known to ignore, which core/signal keeps up to date. The agent
 * does not block them. Linux drops an ignored signal only if the thread that it is meant for has it
 * unblocked, and otherwise wakes another thread, whose epoll_wait then fails. */
extern _Atomic uint64_t zp_ignored_signals;

/* Keeps every handler from running in this thread, and returns its mask as it was. */
uint64_t zp_block_signals(void);

#endif
