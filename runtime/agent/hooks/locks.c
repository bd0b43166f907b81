/* Waits for other threads: locks, which are tried first, and conditions, which are idle time. */
#include "hooks/blocking.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

typedef const struct timespec *deadline;

#define HOOK_LOCK(name, type, attempt, busy)                                                       \
    ZP_HOOK_IF(zp_waits_are_on, int, name, (type lock), (lock)) {                                  \
        int result = attempt(lock);                                                                \
        return result == (busy) ? ZP_WAITING(#name, ZP_WAIT_LOCK, ZP_NEXT(name)(lock)) : result;   \
    }

HOOK_LOCK(pthread_mutex_lock, pthread_mutex_t *, pthread_mutex_trylock, EBUSY)
HOOK_LOCK(pthread_rwlock_rdlock, pthread_rwlock_t *, pthread_rwlock_tryrdlock, EBUSY)
HOOK_LOCK(pthread_rwlock_wrlock, pthread_rwlock_t *, pthread_rwlock_trywrlock, EBUSY)
HOOK_LOCK(mtx_lock, mtx_t *, mtx_trylock, thrd_busy)

/* These are not tried first, which would skip their checks of a deadline or for cancellation. */
#define HOOK_TIMED(kind, timed_name, clocked_name, type)                                           \
    ZP_HOOK_BLOCKING(kind, int, timed_name, (type object, deadline until), (object, until))        \
    ZP_HOOK_BLOCKING(kind, int, clocked_name, (type object, clockid_t clock, deadline until),      \
                     (object, clock, until))

HOOK_TIMED(LOCK, pthread_mutex_timedlock, pthread_mutex_clocklock, pthread_mutex_t *)
HOOK_TIMED(LOCK, pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, pthread_rwlock_t *)
HOOK_TIMED(LOCK, pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, pthread_rwlock_t *)
HOOK_TIMED(LOCK, sem_timedwait, sem_clockwait, sem_t *)
ZP_HOOK_BLOCKING(LOCK, int, sem_wait, (sem_t * semaphore), (semaphore))
ZP_HOOK_BLOCKING(LOCK, int, mtx_timedlock, (mtx_t * lock, deadline until), (lock, until))
ZP_HOOK_BLOCKING(LOCK, int, flock, (int fd, int operation), (fd, operation))

/* The versions.map in arch/ keeps callers of the older versions of these two away from the hooks.
 */
ZP_HOOK_BLOCKING(IDLE, int, pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *lock),
                 (condition, lock))
ZP_HOOK_BLOCKING(IDLE, int, pthread_cond_timedwait,
                 (pthread_cond_t * condition, pthread_mutex_t *lock, deadline until),
                 (condition, lock, until))

ZP_HOOK_BLOCKING(IDLE, int, pthread_cond_clockwait,
                 (pthread_cond_t * condition, pthread_mutex_t *lock, clockid_t clock,
                  deadline until),
                 (condition, lock, clock, until))
ZP_HOOK_BLOCKING(IDLE, int, cnd_wait, (cnd_t * condition, mtx_t *lock), (condition, lock))
ZP_HOOK_BLOCKING(IDLE, int, cnd_timedwait, (cnd_t * condition, mtx_t *lock, deadline until),
                 (condition, lock, until))
ZP_HOOK_BLOCKING(IDLE, int, pthread_barrier_wait, (pthread_barrier_t * barrier), (barrier))
ZP_HOOK_BLOCKING(IDLE, int, pthread_join, (pthread_t id, void **result), (id, result))
ZP_HOOK_BLOCKING(IDLE, int, pthread_timedjoin_np, (pthread_t id, void **result, deadline until),
                 (id, result, until))
ZP_HOOK_BLOCKING(IDLE, int, thrd_join, (thrd_t id, int *result), (id, result))
