/* A wait counts even if it ends in a cancellation, or never: here the process is killed in a
 * deadlock.
 * routes: preload
 * env: ZPROF_WAITS=1
 * expect: total("wait", "is_cancelled", "read") >= 45_000
 * expect: total("wait", "main", "deadlocks", "pthread_mutex_lock") >= 45_000
 * expect: total("wait", "is_cancelled") + total("wait", "deadlocks") <= report()["wall_us"]
 * expect: total("caused-wait", "[holder not seen]", "[lock deadlocks::lock]") >= 45_000
 */
#include "blocked.h"

static volatile int reader_tid;

FRAME void *is_cancelled(void *unused) {
    int pipes[2];
    char byte;
    REQUIRE(pipe(pipes) == 0);
    reader_tid = gettid(), stage = 1;
    REQUIRE(read(pipes[0], &byte, 1) == 1);
    return unused;
}

FRAME void *kills(void *unused) {
    let_main_block(2), raise(SIGKILL);
    return unused;
}

FRAME void deadlocks(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    stage = 2, pthread_mutex_lock(&lock);
}

int main(void) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, is_cancelled, NULL);
    while (!reader_tid) sched_yield();
    let_block(reader_tid, 1);
    pthread_cancel(thread), pthread_join(thread, &result);
    REQUIRE(result == PTHREAD_CANCELED);
    pthread_create(&thread, NULL, kills, NULL);
    deadlocks();
}
