/* Hooks read one flag. Clocks and inline probes read none, so each has to be told. */
#include "process/pause.h"

#include "arch/memory.h"
#include "calls/parking.h"
#include "copies/copies.h"
#include "process/process.h"
#include "process/settings.h"
#include "record/recording.h"
#include "sample/clocks.h"

_Atomic zp_pause_state zp_pause_now;

static _Atomic bool *is_switching;

bool zp_pause_start(void) {
    if (zp_settings.starts_paused) zp_pause_now = ZP_DORMANT;
    is_switching = zp_memory_map(sizeof *is_switching, ZP_WIPED_ON_FORK);
    return is_switching != NULL;
}

uint32_t zp_pause_flags(void) {
    return zp_is_paused() ? ZP_RECORDING_PAUSED | ZP_RECORDING_STARTED_PAUSED : 0;
}

static void switch_to(bool is_paused) {
    zp_pause_now = is_paused ? ZP_PAUSED : ZP_AWAKE;
    if (is_paused)
        zp_recording.header->flags |= ZP_RECORDING_PAUSED | ZP_RECORDING_PAUSED_LATER;
    else
        zp_recording.header->flags &= ~(uint32_t)ZP_RECORDING_PAUSED;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        zp_thread *thread = zp_thread_in_slot(slot);
        if (!thread || !thread->is_recording) continue;
        zp_clocks_follow_pause(thread, is_paused);
        if (is_paused) zp_copies_forget_sites(thread);
    }
    zp_copies_wake();
    zp_call_parking_set(is_paused);
}

void zp_pause_set(bool is_paused) {
    if (zp_is_paused() == is_paused || !zp_thread_recording() || !zp_process_owns_recording())
        return;
    uint64_t mask = zp_change_signal_mask(SIG_SETMASK, ZP_ALL_SIGNALS);
    while (atomic_exchange(is_switching, true)) zp_syscall(SYS_sched_yield);
    if (zp_is_paused() != is_paused) switch_to(is_paused);
    *is_switching = false;
    zp_change_signal_mask(SIG_SETMASK, mask);
}

void zp_pause_catch_up(void (*follow)(void *part, bool is_paused), void *part) {
    bool is_paused = zp_is_paused(), followed;
    do {
        follow(part, followed = is_paused);
        /* With the store in switch_to: either that finds the part, or this finds the state. */
        atomic_thread_fence(memory_order_seq_cst);
        is_paused = zp_is_paused();
    } while (is_paused != followed);
}
