/* Hands each entry and exit, of a call or of a span, to all that wants it: the timeline, the user's
 * taps, and the spans that --tap makes of calls. With none of them, calls are not even observed. */
#ifndef ZP_AGENT_EVENTS_H
#define ZP_AGENT_EVENTS_H

#include "trace/spans.h"

/* What a binary's notes say. */
typedef struct {
    bool has_call_probes, has_span_probes, has_taps, has_scoped_spans;
} zp_binary_probes;

/* Call before a binary's call probes are connected. `everywhere` is of all that is loaded. */
void zp_events_attach(zp_binary_probes own, zp_binary_probes everywhere);

/* Every frame below `stack_pointer` is gone: an exception was caught there, or longjmp goes there.
 */
void zp_events_unwind_to(uintptr_t stack_pointer);

/* For a slot that gets a new thread. */
void zp_events_enrol(zp_thread *thread);

void zp_events_span_entered(zp_thread *thread, zp_span *span);
void zp_events_span_left(zp_thread *thread, const zp_span *span);
void zp_events_flow_started(zp_thread *thread, uint64_t flow);

#endif
