/* Checks of the two clocks that the agent samples with. Each is run against a busy loop, since a
 * virtual machine may let one be opened that never ticks. */
#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "doctor/checks.h"
#include "system/clocks.h"

enum { PERIOD_NS = 1000 * 1000, SPIN_MS = 100 };

static void spin(void) {
    int64_t end_ms = zp_time_ms(CLOCK_THREAD_CPUTIME_ID) + SPIN_MS;
    while (zp_time_ms(CLOCK_THREAD_CPUTIME_ID) < end_ms)
        for (volatile int turn = 0; turn < 100000; turn++) continue;
}

static long per_second(unsigned long ticks) {
    return (long)ticks * 1000 / SPIN_MS;
}

/* Returns the samples in one spin, or -1 with errno set. */
static long count_perf_samples(int fd) {
    size_t mapped_bytes = 2 * (size_t)sysconf(_SC_PAGESIZE);
    struct perf_event_mmap_page *ring = mmap(NULL, mapped_bytes, PROT_READ, MAP_SHARED, fd, 0);
    if (ring == MAP_FAILED) return -1;
    spin();
    /* A sample with no fields is just a header. */
    long samples = (long)(ring->data_head / sizeof(struct perf_event_header));
    munmap(ring, mapped_bytes);
    return samples;
}

zp_finding zp_check_perf_events(void) {
    const char *remedy = "for 1000 samples a second, set the sysctl kernel.perf_event_paranoid to "
                         "2 or less; in a container, allow perf_event_open";
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = PERIOD_NS,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return zp_finding_make(ZP_HEALTH_LIMITED, remedy,
                               "refused (%s), so the CPU timer samples alone", strerror(errno));
    long samples = count_perf_samples(fd);
    int cause = errno;
    close(fd);
    if (samples < 0)
        return zp_finding_make(ZP_HEALTH_LIMITED, "raise ulimit -l", "cannot be mapped (%s)",
                               strerror(cause));
    return zp_finding_make(samples > 0 ? ZP_HEALTH_GOOD : ZP_HEALTH_LIMITED,
                           "this kernel does not deliver them; profile on another",
                           "%ld samples per CPU second, asking for 1000",
                           per_second((unsigned long)samples));
}

static volatile sig_atomic_t timer_ticks;

static void count_tick(int signal_number) {
    (void)signal_number;
    timer_ticks++;
}

zp_finding zp_check_cpu_timer(void) {
    timer_t timer;
    struct sigevent delivery = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &delivery, &timer) != 0)
        return zp_finding_make(ZP_HEALTH_LIMITED, "raise the limit on pending signals (ulimit -i)",
                               "cannot be created (%s)", strerror(errno));
    sigset_t tick;
    sigemptyset(&tick);
    sigaddset(&tick, SIGURG);
    sigprocmask(SIG_UNBLOCK, &tick, NULL);
    signal(SIGURG, count_tick);
    struct timespec period = {.tv_nsec = PERIOD_NS};
    timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    spin();
    timer_delete(timer);
    signal(SIGURG, SIG_DFL);
    return zp_finding_make(timer_ticks > 0 ? ZP_HEALTH_GOOD : ZP_HEALTH_LIMITED,
                           "time in system calls will be missed; profile on another kernel",
                           "%ld ticks per CPU second", per_second((unsigned long)timer_ticks));
}
