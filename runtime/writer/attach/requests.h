/* Loads the agent into the host, and sends it the requests of abi/attach.h. Each borrows one thread
 * at a moment when that is safe. */
#ifndef ZP_WRITER_ATTACH_REQUESTS_H
#define ZP_WRITER_ATTACH_REQUESTS_H

#include "abi/attach.h"
#include "writer/attach/host.h"

/* `agent` is the path of libzprof.so. */
bool zp_agent_load(zp_host *host, const char *agent, ecoprof_error *error);

/* Has any thread carry it out. The agent's own verdict is left in the request. */
bool zp_request_send(zp_host *host, zp_attach_request *request, ecoprof_error *error);

/* One try with this thread. */
bool zp_request_send_to(zp_host *host, pid_t tid, zp_attach_request *request);

/* Waits until each thread has been seen outside the agent. */
bool zp_agent_await_idle(zp_host *host, ecoprof_error *error);

#endif
