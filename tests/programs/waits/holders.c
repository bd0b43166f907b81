/* A wait for a lock is charged to whoever held it meanwhile, and to nobody else.
 * routes: plugin preload
 * env: ZPROF_WAITS=1
 * expect: total("caused-wait", "holds_for_two") >= 90_000
 * expect: total("caused-wait", "outlasts_timeout") >= 0.9 * total("wait", "times_out") > 0
 * expect: total("caused-wait", "waits_for_condition") >= 45_000
 * expect: total("caused-wait", "holds_nested") >= 45_000
 * expect: total("caused-wait", "holds_nested", "locks_again") == 0
 * expect: total("caused-wait", "writes") >= 45_000
 * expect: total("caused-wait", "reads_long") >= 45_000
 * expect: total("caused-wait", "reads_long", "reads_briefly") == 0
 * expect: total("caused-wait", "holds_c11") >= 45_000
 * expect: total("caused-wait", "holds_doomed") >= 45_000
 * expect: total("caused-wait", "is_alone") == 0
 * expect: near(total("caused-wait"), report()["waits"]["lock_us"], 0.001)
 * expect: {row["lock"] for row in report()["lock_holders"]} ==
 *     {"plain", "nested", "table.shards[].guard", "c11", None}
 */
#include "blocked.h"

#include <sys/mman.h>
#include <threads.h>

static pthread_mutex_t plain, nested = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t condition;
static mtx_t c11;

struct {
    long size;

    struct {
        long count;
        pthread_rwlock_t guard;
    } shards[4];
} table;

#define GUARD (&table.shards[2].guard)

static volatile int rival_tid;
#define ANNOUNCE() (rival_tid = gettid(), stage = 1)

/* Returns once the new thread has been blocked for 50 ms. */
static pthread_t block(void *(*rival)(void *), void *lock) {
    pthread_t thread;
    stage = 0;
    REQUIRE(pthread_create(&thread, NULL, rival, lock) == 0);
    while (!stage) sched_yield();
    let_block(rival_tid, 1);
    return thread;
}

FRAME void *takes(void *lock) {
    ANNOUNCE(), pthread_mutex_lock(lock), pthread_mutex_unlock(lock);
    return NULL;
}

FRAME void holds_for_two(void) {
    pthread_mutex_lock(&plain);
    pthread_t first = block(takes, &plain), second = block(takes, &plain);
    pthread_mutex_unlock(&plain);
    pthread_join(first, NULL), pthread_join(second, NULL);
}

FRAME void *times_out(void *unused) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += until.tv_nsec >= 700000000;
    until.tv_nsec = (until.tv_nsec + 300000000) % 1000000000;
    REQUIRE(pthread_mutex_timedlock(&plain, &until) == ETIMEDOUT);
    return unused;
}

FRAME void outlasts_timeout(void) {
    pthread_mutex_lock(&plain), IN_THREAD(times_out), pthread_mutex_unlock(&plain);
}

FRAME void *signals(void *unused) {
    ANNOUNCE(), pthread_mutex_lock(&plain);
    stage = 2, pthread_cond_signal(&condition), pthread_mutex_unlock(&plain);
    return unused;
}

FRAME void waits_for_condition(void) {
    while (stage != 2) pthread_cond_wait(&condition, &plain);
}

FRAME void locks_again(void) { pthread_mutex_lock(&nested), pthread_mutex_unlock(&nested); }

FRAME void holds_nested(void) {
    pthread_mutex_lock(&nested);
    pthread_t rival = block(takes, &nested);
    locks_again(), pthread_mutex_unlock(&nested), pthread_join(rival, NULL);
}

FRAME void *wants_to_read(void *unused) {
    ANNOUNCE(), pthread_rwlock_rdlock(GUARD), pthread_rwlock_unlock(GUARD);
    return unused;
}

FRAME void *wants_to_write(void *unused) {
    ANNOUNCE(), pthread_rwlock_wrlock(GUARD), pthread_rwlock_unlock(GUARD);
    return unused;
}

FRAME void writes(void) {
    pthread_rwlock_wrlock(GUARD);
    pthread_t rival = block(wants_to_read, NULL);
    pthread_rwlock_unlock(GUARD), pthread_join(rival, NULL);
}

FRAME void reads_briefly(void) { pthread_rwlock_rdlock(GUARD), pthread_rwlock_unlock(GUARD); }

FRAME void reads_long(void) {
    pthread_rwlock_rdlock(GUARD);
    pthread_t rival = block(wants_to_write, NULL);
    reads_briefly(), pthread_rwlock_unlock(GUARD), pthread_join(rival, NULL);
}

FRAME void *takes_c11(void *unused) {
    ANNOUNCE(), mtx_lock(&c11), mtx_unlock(&c11);
    return unused;
}

FRAME void holds_c11(void) {
    mtx_init(&c11, mtx_plain), mtx_lock(&c11);
    pthread_t rival = block(takes_c11, NULL);
    mtx_unlock(&c11), pthread_join(rival, NULL);
}

FRAME void *takes_and_unmaps(void *lock) {
    takes(lock), munmap(lock, 4096);
    return NULL;
}

FRAME void holds_doomed(void) {
    void *lock = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_mutex_lock(lock);
    pthread_t rival = block(takes_and_unmaps, lock);
    pthread_mutex_unlock(lock), pthread_join(rival, NULL);
}

FRAME void is_alone(void) {
    pthread_mutex_lock(&plain), usleep(10000), pthread_mutex_unlock(&plain);
    REQUIRE(pthread_rwlock_timedwrlock(GUARD, &(struct timespec){0, -1}) == EINVAL);
    REQUIRE(pthread_mutex_clocklock(&plain, CLOCK_BOOTTIME, &(struct timespec){0}) == EINVAL);
    REQUIRE(pthread_mutex_timedlock(&plain, &(struct timespec){0}) == 0);
    pthread_mutex_unlock(&plain);
}

int main(void) {
    holds_for_two(), outlasts_timeout(), is_alone();
    pthread_mutex_lock(&plain);
    pthread_t rival = block(signals, NULL);
    waits_for_condition(), pthread_mutex_unlock(&plain), pthread_join(rival, NULL);
    holds_nested(), writes(), reads_long(), holds_c11(), holds_doomed();
}
