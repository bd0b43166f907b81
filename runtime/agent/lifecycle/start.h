/* The agent's start in a process, and its new start in each forked child. */
#ifndef ZP_AGENT_LIFECYCLE_START_H
#define ZP_AGENT_LIFECYCLE_START_H

/* Only the first call does anything. */
void zp_agent_start(char **environment);

/* Makes a process with one thread like a child that was just forked. */
void zp_process_start_over(void);

/* Starts a recording for `zprof attach`: the first, or the next after zp_agent_release. No thread
 * has a slot yet. Both return 0 or -errno. */
long zp_agent_start_attached(char **variables);

/* Frees what a recording that was detached from still holds. No thread may be using it. */
long zp_agent_release(void);

#endif
