/* A call that loses its core is no wait, though the thread slept before it where no hook saw that.
 * routes: preload
 * env: ZPROF_WAITS=1
 * expect: total("wait", "main", "reads_zeros") < 0.1 * measured("reads_zeros") + measured("slept")
 */
#include "case.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static char bytes[1 << 20];
static double slept_ms; /* in the rare read that does sleep, as for a page fault */

static void *competes(void *unused) {
    for (;;) KEEP(bytes);
    return unused;
}

static long sleep_count(void) {
    struct rusage usage;
    REQUIRE(getrusage(RUSAGE_THREAD, &usage) == 0);
    return usage.ru_nvcsw;
}

/* Each read is long enough to lose the core: the same megabyte is filled many times over. */
FRAME void reads_zeros(int zeros) {
    static struct iovec parts[200];
    TIMES(200) parts[i] = (struct iovec){bytes, sizeof bytes};
    TIMES(5) {
        syscall(SYS_nanosleep, &(struct timespec){0, 1000000}, NULL);
        long sleeps_before = sleep_count();
        double start_ms = ELAPSED_MS();
        REQUIRE(readv(zeros, parts, 200) > 0);
        if (sleep_count() != sleeps_before) slept_ms += ELAPSED_MS() - start_ms;
    }
}

int main(void) {
    cpu_set_t core = {0};
    CPU_SET(sched_getcpu(), &core);
    REQUIRE(sched_setaffinity(0, sizeof core, &core) == 0);
    int zeros = open("/dev/zero", O_RDONLY);
    REQUIRE(read(zeros, bytes, sizeof bytes) > 0);
    pthread_t rival;
    REQUIRE(pthread_create(&rival, NULL, competes, NULL) == 0);
    MEASURE(reads_zeros, reads_zeros(zeros));
    NOTE(slept, slept_ms * 1000);
}
