/* Whether the process's recording is paused, by zprof_pause, ZPROF=paused or a command from
 * outside. During a pause nothing new is counted, but a block that was counted is still seen
 * when it is freed. A forked child inherits the state. */
#ifndef ZP_AGENT_PAUSE_H
#define ZP_AGENT_PAUSE_H

#include "base/system.h"
#include "core/process/upcalls.h"

#include <stdatomic.h>

typedef enum {
    ZP_AWAKE = 0, /* assembly relies on it */
    ZP_PAUSED,
    ZP_DORMANT, /* paused since the start, so not even a free needs to be seen */
} zp_pause_state;

ZP_INTERNAL _Atomic zp_pause_state zp_pause_now;

ZP_INLINE bool zp_is_paused(void) {
    return unlikely(atomic_load_explicit(&zp_pause_now, memory_order_relaxed) != ZP_AWAKE);
}

ZP_INLINE bool zp_is_dormant(void) {
    return atomic_load_explicit(&zp_pause_now, memory_order_relaxed) == ZP_DORMANT;
}

/* For a part that zp_pause_set may not have found yet: has `follow` bring it in line, again if the
 * state changes meanwhile. */
void zp_pause_catch_up(void (*follow)(void *part, bool is_paused), void *part);

#endif
