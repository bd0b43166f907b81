/* A program that limits its own memory does not reckon with the agent's sparse tables, which may be
 * larger than the whole limit. So the kernel's limit is the program's plus what the agent holds. */
#ifndef ZP_AGENT_LIMITS_H
#define ZP_AGENT_LIMITS_H

#include <stdbool.h>
#include <sys/resource.h>

/* Whether a call of prlimit is about this process's address space or data. */
bool zp_limits_cover(int pid, int resource);

/* As prlimit, errno included, in the program's view of such a limit. */
int zp_limits_change(int resource, const struct rlimit *wanted, struct rlimit *old);

/* Leaves the next program just the limits that were asked for. Signal-safe. */
void zp_limits_before_exec(void);

#endif
