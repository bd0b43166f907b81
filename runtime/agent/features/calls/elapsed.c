#include "features/calls/elapsed.h"

#include "core/record/recording.h"
#include "features/calls/position.h"
#include "features/schedule/schedule.h"

#define NOTABLE_WAIT_MS 50

uint32_t zp_calls_charged_node(const zp_thread *thread) {
    if (!thread->call_clock || thread->is_in_own_work) return 0;
    return zp_call_node_number(zp_call_self.position);
}

void zp_calls_note_preemption(const zp_thread *thread, zp_preemption *seen, uint64_t cpu_ns) {
    if (!thread->call_clock) return;
    uint64_t waited_ms = zp_schedule_ready_ns(thread) / ZP_NS_PER_MS;
    if (waited_ms < NOTABLE_WAIT_MS || waited_ms < cpu_ns / ZP_NS_PER_MS / 2) return;
    zp_recording.header->losses[ZP_LOSS_PREEMPTED_MS] += waited_ms - seen->reported_ms;
    seen->reported_ms = waited_ms;
}
