/* Threads keep their blocks, whether they spin, sleep or wait for signals, and none wakes early.
 * The callers of exit keep theirs too.
 * routes: plugin preload
 * env: ZPROF_HEAP=1
 * expect: report()["heap"]["reachable"] == {"blocks": 6, "bytes": 6 * 100}
 * expect: total("leaked-bytes") == 0
 */
#include "case.h"
#include <poll.h>
#include <stdatomic.h>

static _Atomic int ready;

static void *holds(void *way) {
    char *block = KEEP((char *)malloc(100));
    sigset_t all;
    sigfillset(&all);
    if (way == (void *)3) pthread_sigmask(SIG_BLOCK, &all, NULL);
    ready++;
    if (way == (void *)0)
        while (ready) block = KEEP(block);
    if (way == (void *)1) sleep(1000);
    if (way == (void *)2) poll(NULL, 0, -1);
    if (way == (void *)3) sigwaitinfo(&all, NULL);
    if (way == (void *)4) pause();
    dprintf(STDOUT_FILENO, "thread %p woke\n", way);
    free(block);
    return NULL;
}

FRAME void ends(void) {
    if (ready) exit(0);
}

int main(void) {
    char *block = KEEP((char *)malloc(100));
    pthread_t thread;
    TIMES(5) REQUIRE(pthread_create(&thread, NULL, holds, (void *)i) == 0);
    while (ready < 5) usleep(1000);
    usleep(50000);
    ends();
    free(block);
}
