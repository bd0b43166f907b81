/* Each debug signal runs `zprof ui --pid PID --toggle`, which starts the process's server, or stops
 * it if there is one. */
#ifndef ZP_LIVE_TOGGLE_H
#define ZP_LIVE_TOGGLE_H

#include "live/live.h"

typedef enum { ZP_TOGGLE_FAILED, ZP_TOGGLE_STOPPED, ZP_TOGGLE_SERVE } zp_toggle_outcome;

/* Goes on in a detached child, since the signalled thread waits for this command. */
bool zp_toggle_detach(ecoprof_error *error);

/* Stops the server that there is, or else makes the caller the server for as long as it lives. */
zp_toggle_outcome zp_toggle_server(const zp_live *live, ecoprof_error *error);

#endif
