#include "core/process/pause.h"

_Atomic zp_pause_state zp_pause_now;

void zp_pause_catch_up(void (*follow)(void *part, bool is_paused), void *part) {
    bool is_paused = zp_is_paused(), followed;
    do {
        follow(part, followed = is_paused);
        /* With the store in zp_pause_set: either that finds the part, or this finds the state. */
        atomic_thread_fence(memory_order_seq_cst);
        is_paused = zp_is_paused();
    } while (is_paused != followed);
}
