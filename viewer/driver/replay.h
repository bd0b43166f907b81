/* Gives each of several runs the same standard input.
 *
 * A file is wound back, and a terminal is left alone. What comes from a pipe or a socket is kept in
 * a temporary file as it is passed on, so nothing waits for an end that may never come. */
#ifndef ZP_DRIVER_REPLAY_H
#define ZP_DRIVER_REPLAY_H

#include <ecoprof.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct {
    off_t start; /* where the input was at first; -1 if it cannot seek */
    FILE *kept;  /* NULL unless it is a stream, as which the rest is used */
    off_t kept_bytes;
    int source_fd, run_fd, stop_fd;
    int failure; /* an errno */
    pthread_t feeder;
} zp_replay;

bool zp_replay_open(zp_replay *replay, ecoprof_error *error);
void zp_replay_close(zp_replay *replay);

/* Call around each run, which inherits zprof's own standard input. The second fails if the run did
 * not get all of its input. */
bool zp_replay_begin(zp_replay *replay, ecoprof_error *error);
bool zp_replay_end(zp_replay *replay, ecoprof_error *error);

#endif
