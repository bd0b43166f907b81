/* Pausing and resuming. Hooks test a flag, but clocks and inline probes do not, so the features
 * that own those have to be told. */
#include "core/process/pause.h"

#include "core/process/process.h"
#include "lifecycle/features.h"

static void switch_to(bool is_paused) {
    zp_pause_now = is_paused ? ZP_PAUSED : ZP_AWAKE;
    if (is_paused)
        zp_recording.header->flags |= ZP_RECORDING_PAUSED | ZP_RECORDING_PAUSED_LATER;
    else
        zp_recording.header->flags &= ~(uint32_t)ZP_RECORDING_PAUSED;
    ZP_TELL_FEATURES(pause, is_paused);
}

void zp_pause_set(bool is_paused) {
    if (zp_is_paused() == is_paused || !zp_thread_recording() || !zp_process_owns_recording())
        return;
    uint64_t mask = zp_block_signals();
    while (atomic_exchange(&zp_process->is_switching_pause, true)) zp_syscall(SYS_sched_yield);
    if (zp_is_paused() != is_paused) switch_to(is_paused);
    zp_process->is_switching_pause = false;
    zp_change_signal_mask(SIG_SETMASK, mask);
}
