/* Keeps zp_ignored_signals (base/system.h) up to date. */
#ifndef ZP_AGENT_IGNORED_SIGNALS_H
#define ZP_AGENT_IGNORED_SIGNALS_H

#include "base/system.h"

/* Asks the kernel about every signal. */
void zp_ignored_signals_find(void);

/* Takes note of the handler that a signal is about to get. Returns true if the set has changed. */
bool zp_ignored_signals_note(int number, sighandler_t handler);

#endif
