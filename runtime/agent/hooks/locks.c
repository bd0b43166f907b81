/* Waits for other threads: locks, which are tried first, and conditions, which are idle time. A
 * release is noted before it happens, and the lock is not looked at afterwards. */
#include "libc/locks.h"
#include "features/waits/holders.h"
#include "hooks/blocking.h"

#include <errno.h>
#include <semaphore.h>
#include <threads.h>

typedef const struct timespec *deadline;

static_assert(thrd_success == 0, "every way to take a lock returns 0 for success");

/* A hook that makes `attempt` if `is_tried`, and measures a wait unless that settles it. The wait
 * is a function of its own, so that a free lock costs as little as it can. */
#define HOOK_LOCK(is_watched, name, parameters, arguments, is_tried, attempt, busy)                \
    ZP_DECLARE_NEXT(int, name, parameters);                                                        \
    __attribute__((noinline)) static int wait_in_##name parameters {                               \
        zp_wait wait = zp_lock_wait_begin(#name, lock);                                            \
        int result = ZP_NEXT(name) arguments;                                                      \
        zp_history_wake();                                                                         \
        zp_lock_wait_end(&wait, result == 0);                                                      \
        return result;                                                                             \
    }                                                                                              \
    __attribute__((noinline)) static int try_##name parameters {                                   \
        int result = (is_tried) ? attempt(lock) : (busy);                                          \
        if (likely(result != (busy))) return result;                                               \
        zp_tidy_before_blocking();                                                                 \
        return wait_in_##name arguments;                                                           \
    }                                                                                              \
    __attribute__((noinline)) static int unwatched_##name parameters {                             \
        return ZP_NEXT(name) arguments;                                                            \
    }                                                                                              \
    ZP_REPLACE(int, name, parameters) {                                                            \
        if (likely(zp_waits_are_on) && unlikely(is_watched)) return try_##name arguments;          \
        __auto_type next = ZP_NEXT_IF_KNOWN(name);                                                 \
        return likely(next) ? next arguments : unwatched_##name arguments;                         \
    }

#define HOOK_UNTIMED(is_watched, name, type, attempt, busy)                                        \
    HOOK_LOCK(is_watched, name, (type lock), (lock), true, attempt, busy)

HOOK_UNTIMED(!zp_mutex_has_no_rival(lock), pthread_mutex_lock, pthread_mutex_t *,
             pthread_mutex_trylock, EBUSY)
HOOK_UNTIMED(!zp_mutex_has_no_rival(lock), mtx_lock, mtx_t *, mtx_trylock, thrd_busy)
HOOK_UNTIMED(true, pthread_rwlock_rdlock, pthread_rwlock_t *, pthread_rwlock_tryrdlock, EBUSY)
HOOK_UNTIMED(true, pthread_rwlock_wrlock, pthread_rwlock_t *, pthread_rwlock_trywrlock, EBUSY)

/* With any other deadline the lock is not tried first, which would hide the error. */
static bool is_valid(clockid_t clock, deadline until) {
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && until &&
           (uint64_t)until->tv_nsec < ZP_NS_PER_S;
}

#define HOOK_TIMED(name, type, attempt, busy)                                                      \
    HOOK_LOCK(true, name, (type lock, deadline until), (lock, until),                              \
              is_valid(CLOCK_REALTIME, until), attempt, busy)
#define HOOK_CLOCKED(name, type, attempt)                                                          \
    HOOK_LOCK(true, name, (type lock, clockid_t clock, deadline until), (lock, clock, until),      \
              is_valid(clock, until), attempt, EBUSY)

HOOK_TIMED(pthread_mutex_timedlock, pthread_mutex_t *, pthread_mutex_trylock, EBUSY)
HOOK_TIMED(pthread_rwlock_timedrdlock, pthread_rwlock_t *, pthread_rwlock_tryrdlock, EBUSY)
HOOK_TIMED(pthread_rwlock_timedwrlock, pthread_rwlock_t *, pthread_rwlock_trywrlock, EBUSY)
HOOK_TIMED(mtx_timedlock, mtx_t *, mtx_trylock, thrd_busy)
HOOK_CLOCKED(pthread_mutex_clocklock, pthread_mutex_t *, pthread_mutex_trylock)
HOOK_CLOCKED(pthread_rwlock_clockrdlock, pthread_rwlock_t *, pthread_rwlock_tryrdlock)
HOOK_CLOCKED(pthread_rwlock_clockwrlock, pthread_rwlock_t *, pthread_rwlock_trywrlock)

ZP_INLINE void note_mutex_release(const void *lock) {
    if (zp_lock_may_be_awaited(lock) && !zp_mutex_is_nested(lock)) zp_lock_note_release(lock, true);
}

ZP_HOOK_IF(zp_lock_may_be_awaited(lock), int, pthread_mutex_unlock, (pthread_mutex_t * lock),
           (lock)) {
    note_mutex_release(lock);
    return ZP_NEXT(pthread_mutex_unlock)(lock);
}

ZP_HOOK_IF(zp_lock_may_be_awaited(lock), int, mtx_unlock, (mtx_t * lock), (lock)) {
    note_mutex_release(lock);
    return ZP_NEXT(mtx_unlock)(lock);
}

ZP_HOOK_IF(zp_lock_may_be_awaited(lock), int, pthread_rwlock_unlock, (pthread_rwlock_t * lock),
           (lock)) {
    zp_lock_note_release(lock, !zp_rwlock_has_other_holders(lock));
    return ZP_NEXT(pthread_rwlock_unlock)(lock);
}

/* These have no holder. Nor are they tried first, which would skip their check for cancellation. */
ZP_HOOK_BLOCKING(LOCK, int, sem_wait, (sem_t * semaphore), (semaphore))
ZP_HOOK_BLOCKING(LOCK, int, sem_timedwait, (sem_t * semaphore, deadline until), (semaphore, until))
ZP_HOOK_BLOCKING(LOCK, int, sem_clockwait, (sem_t * semaphore, clockid_t clock, deadline until),
                 (semaphore, clock, until))
ZP_HOOK_BLOCKING(LOCK, int, flock, (int fd, int operation), (fd, operation))

/* A wait for a condition releases its mutex. */
#define HOOK_CONDITION(name, parameters, arguments)                                                \
    ZP_HOOK_BLOCKING_IF((note_mutex_release(lock), true), IDLE, int, name, parameters, arguments)

/* The versions.map in arch/ keeps callers of older versions of these two away from the hooks. */
HOOK_CONDITION(pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *lock),
               (condition, lock))
HOOK_CONDITION(pthread_cond_timedwait,
               (pthread_cond_t * condition, pthread_mutex_t *lock, deadline until),
               (condition, lock, until))

HOOK_CONDITION(pthread_cond_clockwait,
               (pthread_cond_t * condition, pthread_mutex_t *lock, clockid_t clock, deadline until),
               (condition, lock, clock, until))
HOOK_CONDITION(cnd_wait, (cnd_t * condition, mtx_t *lock), (condition, lock))
HOOK_CONDITION(cnd_timedwait, (cnd_t * condition, mtx_t *lock, deadline until),
               (condition, lock, until))

ZP_HOOK_BLOCKING(IDLE, int, pthread_barrier_wait, (pthread_barrier_t * barrier), (barrier))
ZP_HOOK_BLOCKING(IDLE, int, pthread_join, (pthread_t id, void **result), (id, result))
ZP_HOOK_BLOCKING(IDLE, int, pthread_timedjoin_np, (pthread_t id, void **result, deadline until),
                 (id, result, until))
ZP_HOOK_BLOCKING(IDLE, int, thrd_join, (thrd_t id, int *result), (id, result))
