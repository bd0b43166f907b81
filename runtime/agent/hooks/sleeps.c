/* Waits for time to pass, for a signal or for a child. */
#include "hooks/blocking.h"

#include <sys/resource.h>
#include <sys/wait.h>

typedef const struct timespec *duration;

#define HOOK_SLEEP(system_call, first, result, name, parameters, arguments)                        \
    ZP_HOOK_IF(zp_waits_are_on || ZP_NEXT_IS_LIBC(name), result, name, parameters, arguments) {    \
        if (!zp_waits_are_on) return ZP_RESUMABLE(system_call, first, ZP_NEXT(name) arguments);    \
        return ZP_WAITING(#name, ZP_WAIT_IDLE,                                                     \
                          ZP_RESUMABLE(system_call, first, ZP_NEXT(name) arguments));              \
    }

HOOK_SLEEP(SYS_clock_nanosleep, CLOCK_REALTIME, unsigned, sleep, (unsigned seconds), (seconds))
HOOK_SLEEP(SYS_clock_nanosleep, CLOCK_REALTIME, int, usleep, (unsigned microseconds),
           (microseconds))
HOOK_SLEEP(SYS_clock_nanosleep, CLOCK_REALTIME, int, nanosleep,
           (duration length, struct timespec *left), (length, left))
HOOK_SLEEP(SYS_clock_nanosleep, CLOCK_REALTIME, int, thrd_sleep,
           (duration length, struct timespec *left), (length, left))
HOOK_SLEEP(SYS_clock_nanosleep, clock, int, clock_nanosleep,
           (clockid_t clock, int flags, duration length, struct timespec *left),
           (clock, flags, length, left))
HOOK_SLEEP(ZP_SYS_PAUSE, 0, int, pause, (void), ())

ZP_HOOK_BLOCKING(IDLE, pid_t, wait, (int *status), (status))
ZP_HOOK_BLOCKING(IDLE, pid_t, waitpid, (pid_t child, int *status, int options),
                 (child, status, options))
ZP_HOOK_BLOCKING(IDLE, pid_t, wait4, (pid_t child, int *status, int options, struct rusage *usage),
                 (child, status, options, usage))
ZP_HOOK_BLOCKING(IDLE, int, waitid, (idtype_t type, id_t id, siginfo_t *info, int options),
                 (type, id, info, options))
