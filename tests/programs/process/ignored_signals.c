/* A signal that the program ignores wakes no thread, even if it comes during a sample.
 * routes: plugin preload
 * env: ZPROF_HZ=10000
 * expect: total("time", "main", "computes") > 0
 */
#include "case.h"

#include <sys/epoll.h>
#include <sys/mman.h>

static int ends[2];

static void *polls(void *unused) {
    struct epoll_event event = {.events = EPOLLIN};
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event);
    REQUIRE(epoll_wait(set, &event, 1, -1) == 1);
    return unused;
}

FRAME void computes(void) { SPIN_MS(200); }

int main(void) {
    volatile int *is_done =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t parent = getpid();
    signal(SIGHUP, SIG_IGN);
    REQUIRE(pipe(ends) == 0);
    pthread_t thread;
    pthread_create(&thread, NULL, polls, NULL);
    if (fork() == 0) {
        for (; !*is_done && getppid() == parent; usleep(50))
            kill(parent, SIGHUP), kill(parent, SIGCHLD);
        _exit(0);
    }
    computes();
    *is_done = 1;
    REAP();
    REQUIRE(write(ends[1], "", 1) == 1);
    pthread_join(thread, NULL);
}
