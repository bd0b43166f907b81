/* Executing the program again with the agent preloaded, by the rules of abi/launch.h. */
#ifndef ZP_PASS_BOOTSTRAP_RELAUNCH_H
#define ZP_PASS_BOOTSTRAP_RELAUNCH_H

#pragma GCC visibility push(hidden)

typedef struct {
    const char *started_as; /* AT_EXECFN */
    char **argv;
    char **environment;
    const char *agent_path; /* the first place to look */
    const char *must_lead;  /* a library that has to be loaded before the agent, or NULL */
} zp_launch;

/* Returns only on failure, with the reason. */
const char *zp_relaunch(const zp_launch *launch);

/* Takes a launcher's changes out of `environment`, for when the agent did not load to do so. */
void zp_relaunch_undo(char **environment);

#pragma GCC visibility pop

#endif
