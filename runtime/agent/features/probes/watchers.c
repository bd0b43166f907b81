#include "features/probes/watchers.h"

#include "features/calls/functions.h"
#include "features/calls/routines.h"
#include "features/spans/own_spans.h"
#include "features/taps/taps.h"
#include "features/timeline/quick_calls.h"
#include "features/timeline/timeline.h"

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
    if (is_slow && exits) zp_run_preserving(exit_slowly, &call);
    if (zp_timeline.has_calls) zp_timeline_call(call.thread, event, function, depth);
    if (is_slow && !exits) zp_run_preserving(enter_slowly, &call);
}

void zp_watchers_attach(zp_binary_probes own, zp_binary_probes everywhere) {
    if (own.has_call_probes) {
        has_call_probes = true;
        zp_timeline_note_call_probes();
        zp_taps_note_call_probes();
    }
    bool has_other_watchers = everywhere.has_span_probes || everywhere.has_taps;
    if (has_other_watchers) zp_quick_calls_are_stopped = true;
    if (has_other_watchers || zp_timeline_wants_calls()) zp_calls_observer = on_call;
}
