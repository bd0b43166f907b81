/* After a run: turns the recordings that it left into profiles. */
#ifndef ZP_DRIVER_COLLECT_H
#define ZP_DRIVER_COLLECT_H

#include <zprof_writer.h>

typedef struct {
    pid_t pid;
    const char *output; /* absolute */
    uint64_t start_unix_ns;
    zp_writer_options writer; /* with the wait status */
} zp_ended_run;

/* Returns the program's profile, for ecoprof_free, or NULL. `*is_summarized` tells that the agent
 * has printed its summary, as it does when a profiled program has executed itself again. */
ecoprof *zp_collect_program(const zp_ended_run *run, bool *is_summarized, ecoprof_error *error);

/* Finishes what descendants that were killed left behind, and says so on stderr unless `is_quiet`.
 * Those that exited have written their own profiles, and those that still run will. */
void zp_collect_descendants(const zp_ended_run *run, bool is_quiet);

#endif
