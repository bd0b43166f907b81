/* A week in a few seconds: the agent reads the time through this program's clock_gettime, if it is
 * linked statically. Run it with --hz 0. It ends by SIGKILL, so that the week is also the run's
 * length.
 *
 *   week PATHS STEPS LAST [FOREVER]    STEPS rounds over the week, then LAST half a second apart
 *
 * Each round allocates once on each path. It prints its private memory halfway and at the end. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define WEEK_NS (7 * 86400 * 1000000000LL)
#define HALF_SECOND_NS 500000000LL

static long long origin_ns, now_ns;
static void *volatile block;

int clock_gettime(clockid_t clock, struct timespec *time) {
    if (!origin_ns || (clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_COARSE))
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){(origin_ns + now_ns) / 1000000000, (origin_ns + now_ns) % 1000000000};
    return 0;
}

/* Each number takes a stack of its own: its digits in base 32 choose among calls that are alike.
 * There is no recursion, which zprof would fold. */
#define CASE(digit, call)                                                                          \
    case digit:                                                                                    \
        call;                                                                                      \
        __asm__ volatile("# %0" : : "i"(digit));                                                   \
        break;
#define CASES_4(first, call)                                                                       \
    CASE(first, call) CASE((first) + 1, call) CASE((first) + 2, call) CASE((first) + 3, call)
#define CASES_16(first, call)                                                                      \
    CASES_4(first, call)                                                                           \
    CASES_4((first) + 4, call) CASES_4((first) + 8, call) CASES_4((first) + 12, call)
#define LEVEL(name, shift, call)                                                                   \
    __attribute__((noinline)) static void name(unsigned number) {                                  \
        switch (number >> (shift)&31) { CASES_16(0, call) CASES_16(16, call) }                     \
    }

LEVEL(fourth, 0, free(block = malloc(100000)))
LEVEL(third, 5, fourth(number))
LEVEL(second, 10, third(number))
LEVEL(descend, 15, second(number))

__attribute__((noinline)) static void run_round(long long time_ns, unsigned path_count) {
    now_ns = time_ns;
    usleep(0);
    for (unsigned path = 0; path < path_count; path++) descend(path);
}

static void print_private_kilobytes(void) {
    static char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    for (long kilobytes; fgets(line, sizeof line, status);)
        if (sscanf(line, "RssAnon: %ld", &kilobytes) == 1) dprintf(1, "%ld\n", kilobytes);
    fclose(status);
}

int main(int argc, char **argv) {
    unsigned path_count = (unsigned)atoi(argv[1]), step_count = (unsigned)atoi(argv[2]);
    int last_count = atoi(argv[3]);
    struct timespec start;
    clock_gettime(CLOCK_MONOTONIC, &start);
    origin_ns = start.tv_sec * 1000000000LL + start.tv_nsec;
    long long last_ns = WEEK_NS - last_count * HALF_SECOND_NS;
    for (volatile unsigned step = 0; step < step_count + last_count || argc > 4; step++) {
        bool is_last = step >= step_count && last_count;
        run_round(is_last ? last_ns + (step - step_count) * HALF_SECOND_NS
                          : last_ns / step_count * step,
                  path_count);
        if (step == step_count / 2) print_private_kilobytes();
    }
    run_round(WEEK_NS, 0);
    print_private_kilobytes();
    raise(SIGKILL);
}
