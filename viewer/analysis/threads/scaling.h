/* Why more threads did not make a program faster, where the profile makes that plain.
 *
 * Most threads of most programs are meant to be idle. So the questions are asked only of *busy*
 * threads, and of the *team*: the busiest thread and those that did the same job alongside it. */
#ifndef ZP_ANALYSIS_THREADS_SCALING_H
#define ZP_ANALYSIS_THREADS_SCALING_H

#include "analysis/threads/schedule.h"

typedef enum {
    ZP_CORES_SUFFICE,
    ZP_CORES_TOO_FEW,  /* there were more busy threads than cores */
    ZP_CORES_RATIONED, /* the process used up its control group's quota */
    ZP_CORES_TAKEN,    /* it had enough, but something else ran on them */
} zp_core_shortage;

typedef struct {
    size_t size;
    zp_life total;
    ecoprof_id busiest;
    int64_t least_running_ns;
} zp_team;

typedef struct {
    size_t busy_count;
    zp_life busy; /* their sum */
    zp_core_shortage shortage;
    bool
        is_crowded_out; /* beside too few cores or a quota, other work took much of what was left */
    zp_team team;
    bool is_uneven;  /* the team's busiest went on alone for long */
    bool is_stalled; /* the team was often blocked, and no server, which waits for clients */
} zp_scaling;

/* `mine` charges library cost to the user's code. */
zp_scaling zp_scaling_of(const zp_schedule *schedule, const zp_selection *mine);

#endif
