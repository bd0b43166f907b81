/* Two threads allocate along ever new paths, and more threads come and go, until it is killed.
 * It first leaks 1000 blocks in `marker` and prints a line. */
#include "case.h"

FRAME static void marker(void) {
    TIMES(1000) KEEP((char *)malloc(100));
}

/* Each route is a different stack, and no thread holds more than one block. */
FRAME static void descends(unsigned route) {
    if (route <= 1) {
        free(KEEP((char *)realloc(KEEP((char *)malloc(64)), 64)));
    } else if (route & 1) {
        descends(route / 2);
        __asm__ volatile("nop");
    } else {
        descends(route / 2);
        __asm__ volatile("nop; nop");
    }
}

FRAME static void *brief(void *unused) {
    descends(1);
    return unused;
}

FRAME static void *allocates(void *unused) {
    for (unsigned turn = 0;; turn++) descends(turn % 1024);
    return unused;
}

int main(void) {
    marker();
    puts("ready"), fflush(stdout);
    pthread_t thread;
    TIMES(2) pthread_create(&thread, NULL, allocates, NULL);
    for (;;) IN_THREAD(brief);
}
