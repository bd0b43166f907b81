/* Makes each blocking call that a signal would cut short, and prints how it ended. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#define MS 150

static const struct timespec length = {.tv_nsec = MS * 1000000L};

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

#define CHECK(has_timed_out)                                                                       \
    do {                                                                                           \
        double start_ms = now_ms();                                                                \
        const char *verdict = !(has_timed_out)           ? "failed"                                \
                              : now_ms() - start_ms < MS ? "early"                                 \
                                                         : "ok";                                   \
        printf("%s %s\n", verdict, #has_timed_out);                                                \
    } while (0)

static int wait_for_semaphore(void) {
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    long nanoseconds = end.tv_nsec + length.tv_nsec;
    end = (struct timespec){end.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return sem_clockwait(&semaphore, CLOCK_MONOTONIC, &end) < 0 ? errno : 0;
}

static void check_signal_waits(void) {
    sigset_t one, all;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR1);
    sigfillset(&all);
    CHECK(sigtimedwait(&one, NULL, &length) < 0 && errno == EAGAIN);
    sigprocmask(SIG_BLOCK, &all, NULL);
    CHECK(sigtimedwait(&all, NULL, &length) < 0 && errno == EAGAIN);
    int number = 0;
    CHECK(ualarm(MS * 1000 + 1000, 0) == 0 && sigwait(&all, &number) == 0 && number == SIGALRM);
}

int main(void) {
    int events = epoll_create1(0);
    struct epoll_event event;
    struct timespec left;
    setlinebuf(stdout);
    puts("ready");
    getchar();
    CHECK(epoll_wait(events, &event, 1, MS) == 0);
    CHECK(epoll_pwait(events, &event, 1, MS, NULL) == 0);
    CHECK(epoll_pwait2(events, &event, 1, &length, NULL) == 0);
    CHECK(poll(NULL, 0, MS) == 0);
    CHECK(ppoll(NULL, 0, &length, NULL) == 0);
    CHECK(select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = MS * 1000L}) == 0);
    CHECK(pselect(0, NULL, NULL, NULL, &length, NULL) == 0);
    CHECK(sleep(1) == 0);
    CHECK(usleep(MS * 1000) == 0);
    CHECK(nanosleep(&length, NULL) == 0);
    CHECK(nanosleep(&length, &left) == 0);
    CHECK(clock_nanosleep(CLOCK_MONOTONIC, 0, &length, NULL) == 0);
    CHECK(wait_for_semaphore() == ETIMEDOUT);
    check_signal_waits();
    puts("done");
    getchar();
}
