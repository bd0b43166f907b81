/* Child processes. While one runs, zprof stands in for it: a signal sent to zprof goes on to the
 * child. From the first child on, those signals no longer end zprof itself, which so can always
 * finish the profile and tidy up, and then ends as the child did. */
#ifndef ZP_DRIVER_PROCESS_H
#define ZP_DRIVER_PROCESS_H

#include <ecoprof.h>
#include <sys/types.h>

#include "driver/words.h"

/* What is left zero is inherited. */
typedef struct {
    const char *path; /* by default the first word, looked up on PATH */
    char *const *words;
    char *const *environment;
    int input_fd, output_fd, error_fd;
} zp_process;

/* Returns the child's pid, or -1 if it could not be executed. The child has the signal mask and
 * dispositions that zprof was started with. */
pid_t zp_process_start(const zp_process *process, ecoprof_error *error);

/* Returns the wait status. */
int zp_process_wait(pid_t child);

/* The same, but a child that outlives a SIGINT for long gets SIGTERM, and at the next SIGKILL. */
int zp_process_wait_for_server(pid_t child);
/* Whether such a child died because zprof was told to stop. */
bool zp_process_was_stopped(int wait_status);

/* The signal, such as Ctrl+C's, with which zprof has been asked to stop since its first child, or
 * 0.
 */
int zp_process_stop_signal(void);

/* Runs a tool such as the compiler, which gets no input, and returns whether it succeeded. All that
 * it prints goes to `*output`, which the caller frees, or to stderr if `output` is NULL. */
bool zp_process_run_tool(const zp_words *words, char **output, ecoprof_error *error);

/* Lets signals end zprof again, as it must before an exec. */
void zp_process_release_signals(void);

/* Returns the exit status in `wait_status`, or dies of its signal. */
int zp_process_end_like(int wait_status);

#endif
