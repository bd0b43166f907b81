/* Cuts the run into the slices of abi/history.h.
 *
 * There is no thread for it. Whichever thread first sees that a slice is over closes it: at a tick,
 * on its return from a call that may block, or as the heap grows. The last two give work that
 * follows an idle stretch a slice of its own, even if no tick falls in it.
 *
 * A slice lasts 10 ms. It lasts longer, up to a second, as the run grows old, and when so many
 * counters change that their cost would show. All is signal-safe and leaves errno alone. */
#ifndef ZP_AGENT_HISTORY_H
#define ZP_AGENT_HISTORY_H

#include "abi/recording.h"

#include <stdbool.h>

bool zp_history_start(void);
void zp_history_open(void);
void zp_history_close(zp_ending ending);

/* Each closes the open slice if it is over. */
void zp_history_tick(uint64_t monotonic_ns);
void zp_history_wake(void);

#endif
