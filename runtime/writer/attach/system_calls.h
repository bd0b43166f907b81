/* What a stopped thread's system call may have returned. The kernel keeps these results from
 * programs: they say how it will repeat the call. */
#ifndef ZP_WRITER_ATTACH_SYSTEM_CALLS_H
#define ZP_WRITER_ATTACH_SYSTEM_CALLS_H

#include <stdbool.h>

enum {
    ZP_RESTART_BY_FLAG = -512,
    ZP_RESTART_UNLESS_HANDLED = -514,
    ZP_RESTART_WITH_REST = -516,
};

static inline bool zp_result_restarts(long result) {
    return result >= ZP_RESTART_WITH_REST && result <= ZP_RESTART_BY_FLAG;
}

#endif
