/* A week in a few seconds: the agent reads the time through this program's clock_gettime, if it is
 * linked statically. Run it with --hz 0. It ends by SIGKILL, so that the week is also the run's
 * length.
 *
 *   week PATHS STEPS LAST [FOREVER]    STEPS rounds over the week, then LAST half a second apart
 *
 * Each round allocates once on each path. It prints its private memory halfway and at the end. */
#include <signal.h>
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

/* Each number takes a stack of its own, by its bits. */
static void descend(unsigned number, size_t size_bytes);
__attribute__((noinline)) static void by_zero(unsigned number, size_t size_bytes) {
    descend(number, size_bytes);
    block = NULL;
}
__attribute__((noinline)) static void by_one(unsigned number, size_t size_bytes) {
    descend(number, size_bytes);
    block = &origin_ns;
}
__attribute__((noinline)) static void descend(unsigned number, size_t size_bytes) {
    if (number == 1)
        free(block = malloc(size_bytes));
    else
        (number & 1 ? by_one : by_zero)(number / 2, size_bytes);
    block = &now_ns;
}

static void run_round(long long time_ns, unsigned path_count) {
    now_ns = time_ns;
    usleep(0);
    for (unsigned path = 0; path < path_count; path++) descend(path_count + path, 100000);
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
    for (unsigned step = 0; step < step_count || argc > 4; step++) {
        run_round(last_ns / step_count * step, path_count);
        if (step == step_count / 2) print_private_kilobytes();
    }
    for (int i = 0; i < last_count; i++) run_round(last_ns + i * HALF_SECOND_NS, path_count);
    run_round(WEEK_NS, 0);
    print_private_kilobytes();
    raise(SIGKILL);
}
