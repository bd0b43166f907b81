/* The agent's start in a process, and its new start in each forked child. */
#ifndef ZP_AGENT_LIFECYCLE_START_H
#define ZP_AGENT_LIFECYCLE_START_H

/* Only the first call does anything. */
void zp_agent_start(char **environment);

/* Makes a process with one thread like a child that was just forked. */
void zp_process_start_over(void);

#endif
