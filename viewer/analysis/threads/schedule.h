/* Where each thread's time went, and how many threads ran at once. */
#ifndef ZP_ANALYSIS_THREADS_SCHEDULE_H
#define ZP_ANALYSIS_THREADS_SCHEDULE_H

#include "analysis/costs/selection.h"

typedef enum {
    ZP_THREAD_RUNNING,
    ZP_THREAD_READY, /* waiting for a core */
    ZP_THREAD_BLOCKED,
    ZP_THREAD_UNKNOWN, /* one of the last two */
    ZP_THREAD_STATES,
} zp_thread_state;

typedef struct {
    int64_t start_ns; /* since the start of the run */
    int64_t ns[ZP_THREAD_STATES];
} zp_life;

typedef struct {
    const ecoprof *profile;
    zp_life *lives; /* by thread id, for free(); all zero for one that --thread leaves out */
    zp_life total;
    bool is_recorded;         /* if not, only the time spent running is known, from samples */
    bool is_one_run;          /* and no merge, whose threads and cores are sums */
    bool has_starts;          /* which a merge or a part of a run has not */
    int64_t cores;            /* that it was allowed on; 0 if unknown */
    int64_t quota_millicores; /* 0 if none is known */
} zp_schedule;

zp_schedule zp_schedule_of(const zp_selection *selection);

int64_t zp_life_ns(const zp_life *life);

/* For how long 0, 1, 2... threads ran at once: the process's CPU time in each stretch of the run
 * over that stretch's length, to the nearest whole number. */
typedef struct {
    int64_t *ns; /* for free(); NULL if the profile has no history, or too coarse a one */
    size_t count;
    int64_t stretch_ns; /* their mean length, without idle ones */
} zp_concurrency;

zp_concurrency zp_concurrency_of(const zp_schedule *schedule);

#endif
