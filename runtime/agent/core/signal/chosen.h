/* Signals that the user chooses to give to the agent, as with ZPROF_SNAPSHOT_SIGNAL. Unlike
 * ZP_SIGNAL they are not shared: the program may take one back by setting its own action. */
#ifndef ZP_AGENT_SIGNAL_CHOSEN_H
#define ZP_AGENT_SIGNAL_CHOSEN_H

#include "base/system.h"

typedef void zp_signal_handler(int number, siginfo_t *info, void *context);

/* The signal that "USR2", "SIGUSR2", "RTMIN+1" or "12" names; 0 if none, or if it cannot be had. */
int zp_signal_named(const char *name);

/* The handler runs with every signal blocked. Returns false if `number` is 0 or cannot be had. */
bool zp_signal_listen(int number, zp_signal_handler *handler);

/* Whether the signal still goes to that handler. */
bool zp_signal_is_heard(int number, zp_signal_handler *handler);

#endif
