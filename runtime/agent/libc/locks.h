/* What glibc's locks say of themselves. Ask only while the lock is sure to exist: on the way to
 * taking it, or while holding it. C11's mtx_t is a pthread_mutex_t. */
#ifndef ZP_AGENT_LIBC_LOCKS_H
#define ZP_AGENT_LIBC_LOCKS_H

#include "base/system.h"

#include <pthread.h>
#include <sys/single_threaded.h>

#define ZP_MUTEX_KIND_IS_SHARED 128
#define ZP_RWLOCK_READER_SHIFT 3

/* Whether it is free and no one else can take it. glibc then locks it with no atomic operation,
 * which is several times faster than an attempt. */
ZP_INLINE bool zp_mutex_has_no_rival(const void *lock) {
    const pthread_mutex_t *mutex = lock;
    return __libc_single_threaded &&
           !(mutex->__data.__lock | (mutex->__data.__kind & ZP_MUTEX_KIND_IS_SHARED));
}

/* Whether its holder has taken it again, so that one release will not free it. */
static inline bool zp_mutex_is_nested(const void *lock) {
    return ((const pthread_mutex_t *)lock)->__data.__count > 1;
}

static inline bool zp_rwlock_has_other_holders(const pthread_rwlock_t *lock) {
    unsigned readers = __atomic_load_n(&lock->__data.__readers, __ATOMIC_RELAXED);
    return !lock->__data.__cur_writer && readers >> ZP_RWLOCK_READER_SHIFT > 1;
}

#endif
