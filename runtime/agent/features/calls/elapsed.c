#include "features/calls/elapsed.h"

#include "base/text.h"
#include "core/record/recording.h"
#include "features/calls/position.h"

#define NOTABLE_WAIT_MS 50

uint32_t zp_calls_charged_node(const zp_thread *thread) {
    if (!thread->call_clock || thread->is_in_own_work) return 0;
    return zp_call_node_number(zp_call_self.position);
}

void zp_calls_note_preemption(const zp_thread *thread, zp_preemption *seen, uint64_t cpu_ns) {
    if (!thread->call_clock) return;
    /* It holds the nanoseconds spent running, and then those spent ready to run. */
    char text[96];
    zp_read_task_file(thread->tid, "schedstat", text, sizeof text);
    const char *cursor = text;
    zp_parse_number(&cursor, 10);
    if (*cursor++ != ' ') return;
    uint64_t waited_ms = zp_parse_number(&cursor, 10) / ZP_NS_PER_MS;
    if (waited_ms < NOTABLE_WAIT_MS || waited_ms < cpu_ns / ZP_NS_PER_MS / 2) return;
    zp_recording.header->losses[ZP_LOSS_PREEMPTED_MS] += waited_ms - seen->reported_ms;
    seen->reported_ms = waited_ms;
}
