/* Repeats one operation between two calls of `boundary`, for counting its instructions.
 *
 *   one_operation call|inlined_call|allocation TIMES
 *
 * It does so twice, since the first round fills the caches of libc and zprof. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "r"(value))

static volatile long sink;

/* Its name shows in an emulator's trace. The attribute keeps probes out of it. */
NOINLINE __attribute__((xray_never_instrument)) void boundary(void) {
    __asm__ volatile("");
}

NOINLINE static void call(long i) {
    KEEP(i);
}

static void inlined_call(long i) {
    sink = i;
}

NOINLINE static void allocation(long i) {
    void *block = malloc(32);
    KEEP(block);
    free(block);
}

#define REPEATER(operation)                                                                        \
    NOINLINE static void repeat_##operation(long times) {                                          \
        _Pragma("nounroll") for (long i = 0; i < times; i++) operation(i);                         \
    }
REPEATER(call)
REPEATER(inlined_call)
REPEATER(allocation)

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: one_operation OPERATION TIMES\n", stderr), 2;
    void (*repeat)(long) = strcmp(argv[1], "call") == 0         ? repeat_call
                           : strcmp(argv[1], "allocation") == 0 ? repeat_allocation
                                                                : repeat_inlined_call;
    long times = atol(argv[2]);
    for (volatile int round = 0; round < 2; round++) {
        repeat(times);
        boundary();
    }
}
