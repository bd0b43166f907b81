/* A program to look into. It idles in epoll_wait, and answers each line of input with one line:
 *
 *   keep N   allocates N widgets, and keeps them in shelf.top      spin   uses 150 ms of CPU
 *   temp N   allocates and frees N times                           work   starts a busy thread
 *   fork     goes on in a child, and answers with its pid          deaf   blocks SIGURG for real */
#include "case.h"
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

struct widget {
    struct widget *next;
    char data[992];
};

struct {
    struct widget *top;
} shelf;

static void *volatile sink;
static volatile unsigned counter;

NOINLINE static void keep_widget(void) {
    struct widget *widget = calloc(1, sizeof *widget);
    if (!widget) abort();
    widget->next = shelf.top;
    shelf.top = widget;
}

NOINLINE static void use_scratch(void) {
    sink = malloc(100);
    free(sink);
}

NOINLINE static void spin(void) {
    SPIN_MS(150);
}

NOINLINE static void crunch(void) {
    for (int i = 0; i < 2000000; i++) counter++;
}

static void *work(void *unused) {
    pthread_setname_np(pthread_self(), "work\033[2Jer");
    for (;;) {
        crunch();
        use_scratch();
        usleep(10000);
    }
    return unused;
}

static void obey(const char *verb, long count) {
    pthread_t thread;
    const unsigned long urgent = 1ul << (SIGURG - 1);
    for (long i = 0; i < count; i++) (strcmp(verb, "keep") == 0 ? keep_widget : use_scratch)();
    if (strcmp(verb, "spin") == 0) spin();
    if (strcmp(verb, "work") == 0) pthread_create(&thread, NULL, work, NULL);
    if (strcmp(verb, "deaf") == 0)
        syscall(SYS_rt_sigprocmask, SIG_BLOCK, &urgent, NULL, sizeof urgent);
    if (strcmp(verb, "fork") == 0 && fork() != 0)
        for (;;) pause();
}

int main(void) {
    int events = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    epoll_ctl(events, EPOLL_CTL_ADD, STDIN_FILENO, &event);
    for (;;) {
        char line[64] = "";
        if (write(STDOUT_FILENO, line, (size_t)sprintf(line, "%d\n", getpid())) < 0) return 2;
        if (epoll_wait(events, &event, 1, -1) != 1) return 3;
        memset(line, 0, sizeof line);
        if (read(STDIN_FILENO, line, sizeof line - 1) <= 0) return 0;
        line[4] = '\0';
        obey(line, strtol(line + 5, NULL, 10));
    }
}
