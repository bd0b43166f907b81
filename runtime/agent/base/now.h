/* The monotonic clock, read through libc and the vDSO: a tenth of the cost of zp_clock_ns. It
 * cannot fail, so errno stays as it was. */
#ifndef ZP_AGENT_NOW_H
#define ZP_AGENT_NOW_H

#include "base/system.h"

static inline uint64_t zp_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * ZP_NS_PER_S + (uint64_t)now.tv_nsec;
}

#endif
