/* The requests that zprof adds to the protocol. The body of each response is a JSON report. */
#ifndef ZP_DAP_REQUESTS_H
#define ZP_DAP_REQUESTS_H

#include "dap/debuggee.h"

#define ZP_DAP_REQUEST_PREFIX "zprof/"

/* Returns the response to a request whose command has the prefix. */
json_object *zp_dap_answer(zp_debuggee *debuggee, json_object *request);

#endif
