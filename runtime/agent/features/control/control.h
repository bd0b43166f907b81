/* Carries out commands from outside (abi/control.h). Signal-safe. */
#ifndef ZP_AGENT_CONTROL_H
#define ZP_AGENT_CONTROL_H

#include "base/system.h"

#include <ucontext.h>

/* Returns false if the signal is not the control signal. `context` is NULL if the signal was taken
 * by sigwait or the like, and not by a handler. */
bool zp_control_take_signal(const siginfo_t *info, ucontext_t *context);

#endif
