/* Runs a program several times, for one profile: that of the last good run, with the totals of all
 * the good ones. A run that fails or is interrupted is not like the others, and ends the series. */
#ifndef ZP_DRIVER_SERIES_H
#define ZP_DRIVER_SERIES_H

#include "driver/collect.h"

/* Starts the program and waits for it. Fills `run`, whose `output` the caller frees. */
typedef bool zp_runner(const void *context, zp_ended_run *run, ecoprof_error *error);

typedef struct {
    long count;
    zp_runner *run_once;
    const void *context;
    bool is_quiet;
} zp_series_plan;

/* Returns the profile, which has been written to `kept->output`, or NULL. If the first run went
 * wrong, it is that run's. The caller frees both. `*wait_status` becomes how zprof should end. */
ecoprof *zp_run_series(const zp_series_plan *plan, zp_ended_run *kept, int *wait_status,
                       ecoprof_error *error);

#endif
