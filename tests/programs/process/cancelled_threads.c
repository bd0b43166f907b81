/* Cancellation unwinds through zprof's frames, and zprof adds no cancellation point.
 * routes: plugin cc preload
 * expect: total("allocs", "sleeps") >= 50
 * expect: total("allocs", "cleans_up") == 50
 * expect: total("allocs", "uninterrupted") == 1000
 */
#include "case.h"
static int finished;

FRAME void cleans_up(void *block) { free(block), free(KEEP((char *)malloc(8))); }

FRAME void *sleeps(void *unused) {
    pthread_cleanup_push(cleans_up, KEEP((char *)malloc(8)));
    for (;;) pause();
    pthread_cleanup_pop(0);
    return unused;
}

FRAME void *uninterrupted(void *unused) {
    pthread_cancel(pthread_self());
    CHURN(1000, 8);
    SPIN_MS(20);
    finished = 1;
    return unused;
}

FRAME void *spins(void *unused) {
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;) __asm__ volatile("");
    return unused;
}

static void cancel(void *(*function)(void *), int after_us) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, function, NULL), usleep(after_us), pthread_cancel(thread);
    REQUIRE(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

int main(void) {
    TIMES(50) cancel(sleeps, 0), cancel(spins, 2000);
    IN_THREAD(uninterrupted);
    REQUIRE(finished);
}
