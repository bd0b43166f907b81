/* Makes a wait last at least 50 ms, however busy the machine is. */
#ifndef ZP_TESTS_BLOCKED_H
#define ZP_TESTS_BLOCKED_H

#include "case.h"

#include <sched.h>

/* A thread sets it just before it blocks. */
static volatile int stage;

static inline void let_block(int tid, int wanted_stage) {
    char path[64], status[512] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", tid);
    while (stage != wanted_stage) sched_yield();
    while (!strstr(status, ") S ")) {
        int fd = open(path, O_RDONLY);
        REQUIRE(read(fd, status, sizeof status - 1) > 0);
        close(fd), sched_yield();
    }
    usleep(50000);
}

static inline void let_main_block(int wanted_stage) { let_block(getpid(), wanted_stage); }

#endif
