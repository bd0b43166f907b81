/* The program being debugged, as something to profile: while it runs, while it is stopped, and
 * after it has ended. */
#ifndef ZP_DAP_DEBUGGEE_H
#define ZP_DAP_DEBUGGEE_H

#include "dap/lldb.h"
#include "live/live.h"

/* It starts as zero, but for `lldb`. */
typedef struct {
    zp_lldb lldb;
    zp_live live;
    bool is_open;          /* `live` is */
    char *output;          /* its profile, if that is known */
    time_t launch_time;    /* 0 if it was attached to */
    ecoprof_error refusal; /* why it was launched without the agent, or "" */
} zp_debuggee;

/* Changes the arguments of a launch, so that the program is profiled if it can be. */
void zp_debuggee_prepare_launch(zp_debuggee *debuggee, json_object *arguments);

/* The profile so far, or the whole one if the program has ended, for ecoprof_free. */
ecoprof *zp_debuggee_read(zp_debuggee *debuggee, ecoprof_error *error);

/* Has it carry out an order, and returns the profile after that, with any snapshot just taken. */
ecoprof *zp_debuggee_order(zp_debuggee *debuggee, zp_order order, ecoprof_error *error);

/* Writes the profile of a launched program that was killed. Without one it does nothing. */
bool zp_debuggee_collect(zp_debuggee *debuggee, ecoprof_error *error);

void zp_debuggee_free(zp_debuggee *debuggee);

#endif
