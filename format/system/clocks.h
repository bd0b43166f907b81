/* The system's clocks, in nanoseconds, for everything outside the profiled process. */
#ifndef ZP_SYSTEM_CLOCKS_H
#define ZP_SYSTEM_CLOCKS_H

#include <stdint.h>
#include <time.h>

#define ZP_NS_PER_SECOND INT64_C(1000000000)

static inline int64_t zp_time_ns(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * ZP_NS_PER_SECOND + now.tv_nsec;
}

static inline int64_t zp_time_ms(clockid_t clock) {
    return zp_time_ns(clock) / 1000000;
}

static inline int64_t zp_now_ns(void) {
    return zp_time_ns(CLOCK_MONOTONIC);
}

#endif
