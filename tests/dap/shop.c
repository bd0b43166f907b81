/* A threaded program to debug. The comments name lines for breakpoints. */
#include "case.h"
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *volatile orders[100];
static _Atomic long spins;
static _Atomic int goes_on = 1;
static volatile long sum;
static int bell[2];
static pthread_t threads[2];
static int thread_count;

/* Its block is held by a register alone. */
static void *spinner(void *unused) {
#ifdef __aarch64__
    register void *block __asm__("x28") = malloc(7777);
    __asm__ volatile("mov x0, #-4096; 1: str xzr, [sp, x0]; adds x0, x0, #8; b.ne 1b;"
                     "2: ldxr x0, %1; add x0, x0, #1; stxr w1, x0, %1; ldr w0, %2; cbnz w0, 2b"
                     : "+r"(block), "+Q"(spins)
                     : "Q"(goes_on)
                     : "x0", "x1", "cc");
#else
    register void *block __asm__("r15") = malloc(7777);
    __asm__ volatile("pxor %%xmm0, %%xmm0; mov $-4096, %%rax; 1: movq $0, (%%rsp,%%rax);"
                     "add $8, %%rax; jnz 1b; 2: lock incq %1; cmpl $0, %2; jne 2b"
                     : "+r"(block), "+m"(spins)
                     : "m"(goes_on)
                     : "rax", "xmm0");
#endif
    return unused;
}

static void *sleeper(void *unused) {
    int ready = poll(&(struct pollfd){bell[0], POLLIN, 0}, 1, -1);
    puts(ready < 0 ? "the poll ended early: woken" : "the poll ended at the bell");
    return unused;
}

static void *forgetter(void *unused) {
    orders[0] = malloc(5000);
    orders[0] = NULL;
    return unused;
}

static void take_orders(void) {
    for (int i = 0; i < 100; i++) orders[i] = malloc(1000);
}

static void burn(void) {
    FOR_CPU_MS(200) {
        for (int i = 0; i < 100000; i++) sum += i;
    }
}

static void run_thread(void *(*function)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, function, NULL);
    if (function == forgetter)
        pthread_join(thread, NULL);
    else
        threads[thread_count++] = thread;
}

/* lldb-server 19 may crash if a program exits while another thread runs. */
static void end_threads(void) {
    goes_on = 0;
    if (thread_count) close(bell[1]);
    while (thread_count) pthread_join(threads[--thread_count], NULL);
}

int main(int argc, char **argv) {
    if (getenv("OUTPUT") && !freopen(getenv("OUTPUT"), "w", stdout)) return 1;
    printf("preload %s, colour %s\n", getenv("LD_PRELOAD"), getenv("COLOUR")); /* first */
    fflush(stdout);
    if (argc > 1 && pipe(bell) == 0) {
        run_thread(spinner);
        run_thread(sleeper);
        while (!spins) usleep(1000);
    }
    run_thread(forgetter);
    take_orders();
    burn();                   /* burn */
    orders[0] = malloc(3000); /* grow */
    for (int round = 0; round < 5; round++) {
        sum += round; /* round */
    }
    while (argc > 1 && argv[1][0] == 'w' && goes_on) usleep(1000);
    end_threads();
    puts("done");
    return 7; /* last */
}
