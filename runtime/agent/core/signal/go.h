/* Go stops a goroutine by sending its thread one SIGURG, and sends no other until that is handled.
 * The kernel drops a signal whose like is pending, so a sample could swallow the request. Go's
 * handler ignores a SIGURG that it did not ask for, and so it is given the agent's signals too. */
#ifndef ZP_AGENT_SIGNAL_GO_H
#define ZP_AGENT_SIGNAL_GO_H

#include <stdbool.h>

/* Whether the binary that holds `code` has Go's runtime in it. Signal-safe. */
bool zp_is_go_code(void *code);

#endif
