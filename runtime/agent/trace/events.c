#include "trace/events.h"

#include "calls/calls.h"
#include "calls/functions.h"
#include "calls/routines.h"
#include "trace/own_spans.h"
#include "trace/quick_calls.h"
#include "trace/taps.h"
#include "trace/timeline.h"

static bool has_call_probes;

typedef struct {
    zp_thread *thread;
    zp_call_event event;
    uint32_t function, depth;
} call_event;

static bool makes_spans(uint32_t function) {
    return zp_call_function_at(function)->flags & ZP_CALL_FUNCTION_SPAN;
}

static bool is_tapped(const call_event *call) {
    return has_call_probes && zp_taps_may_want_call(call->function);
}

/* Spans lie inside their calls. */
static void enter_slowly(void *argument) {
    const call_event *call = argument;
    if (is_tapped(call)) zp_taps_enter_call(call->thread, call->function, call->depth);
    if (makes_spans(call->function))
        zp_own_span_enter_call(call->thread, zp_call_function_at(call->function), call->depth,
                               call->event == ZP_CALL_RESUMED);
}

static void exit_slowly(void *argument) {
    const call_event *call = argument;
    if (makes_spans(call->function)) zp_own_span_exit_call(call->thread, call->depth);
    if (is_tapped(call)) zp_taps_exit_call(call->thread, call->function, call->depth);
}

static void on_call(zp_call_event event, uint32_t function, uint32_t depth) {
    call_event call = {zp_self, event, function, depth};
    if (!call.thread || !call.thread->is_recording) return;
    bool is_slow = makes_spans(function) || is_tapped(&call), exits = event == ZP_CALL_EXITED;
    if (is_slow && exits) zp_calls_run_preserving(exit_slowly, &call);
    if (zp_timeline.has_calls) zp_timeline_call(call.thread, event, function, depth);
    if (is_slow && !exits) zp_calls_run_preserving(enter_slowly, &call);
}

void zp_events_attach(zp_binary_probes own, zp_binary_probes everywhere) {
    if (own.has_call_probes) {
        has_call_probes = true;
        zp_timeline_note_call_probes();
        zp_taps_note_call_probes();
    }
    bool has_other_watchers = everywhere.has_span_probes || everywhere.has_taps;
    if (has_other_watchers) zp_quick_calls_are_stopped = true;
    if (has_other_watchers || zp_timeline_wants_calls()) zp_calls_observer = on_call;
}

void zp_events_unwind_to(uintptr_t stack_pointer) {
    if (zp_self) zp_timeline_unwind_to(zp_self, stack_pointer);
    zp_own_spans_unwind_to(stack_pointer);
    zp_calls_unwind_to(stack_pointer);
}

void zp_events_enrol(zp_thread *thread) {
    zp_trace_state *trace = &thread->trace;
    trace->span_depth = trace->own_span_count = trace->excess_span_count = trace->tapped_count = 0;
    trace->tap_serial = 0;
    zp_timeline_enrol(thread);
}

void zp_events_span_entered(zp_thread *thread, zp_span *span) {
    bool is_first_piece = !span->was_entered;
    span->was_entered = true;
    bool is_wanted = zp_timeline.categories & 1u << span->category;
    /* A thread's arrow leads to whatever of it is traced. */
    if (span->flow && is_first_piece &&
        (is_wanted || (span->category == ZP_SPAN_TASK && zp_timeline.categories)))
        zp_timeline_add(thread, ZP_ENTRY_FLOW_IN, 0, span->flow);
    span->is_traced =
        is_wanted && zp_timeline_add(thread, is_first_piece ? ZP_ENTRY_ENTER : ZP_ENTRY_RESUME,
                                     zp_span_label(span), 0);
    if (zp_taps_exist()) zp_taps_enter_span(thread, span);
    thread->trace.span_depth++;
}

void zp_events_span_left(zp_thread *thread, const zp_span *span) {
    if (thread->trace.span_depth) thread->trace.span_depth--;
    if (thread->trace.tapped_count) zp_taps_exit_span(thread, span);
    if (span->category == ZP_SPAN_TASK && zp_timeline.categories) zp_timeline_settle_heap(thread);
    if (span->is_traced) zp_timeline_add(thread, ZP_ENTRY_EXIT, zp_span_label(span), span->status);
}

void zp_events_flow_started(zp_thread *thread, uint64_t flow) {
    if (zp_timeline.categories) zp_timeline_add(thread, ZP_ENTRY_FLOW_OUT, 0, flow);
}
