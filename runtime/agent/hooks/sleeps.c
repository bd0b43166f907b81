/* Waits for time to pass, for a signal or for a child. */
#include "hooks/blocking.h"

#include <sys/resource.h>
#include <sys/wait.h>

typedef const struct timespec *duration;

ZP_HOOK_BLOCKING(IDLE, unsigned, sleep, (unsigned seconds), (seconds))
ZP_HOOK_BLOCKING(IDLE, int, usleep, (unsigned microseconds), (microseconds))
ZP_HOOK_BLOCKING(IDLE, int, nanosleep, (duration length, struct timespec *left), (length, left))
ZP_HOOK_BLOCKING(IDLE, int, thrd_sleep, (duration length, struct timespec *left), (length, left))
ZP_HOOK_BLOCKING(IDLE, int, clock_nanosleep,
                 (clockid_t clock, int flags, duration length, struct timespec *left),
                 (clock, flags, length, left))
ZP_HOOK_BLOCKING(IDLE, int, pause, (void), ())

ZP_HOOK_BLOCKING(IDLE, pid_t, wait, (int *status), (status))
ZP_HOOK_BLOCKING(IDLE, pid_t, waitpid, (pid_t child, int *status, int options),
                 (child, status, options))
ZP_HOOK_BLOCKING(IDLE, pid_t, wait4, (pid_t child, int *status, int options, struct rusage *usage),
                 (child, status, options, usage))
ZP_HOOK_BLOCKING(IDLE, int, waitid, (idtype_t type, id_t id, siginfo_t *info, int options),
                 (type, id, info, options))
