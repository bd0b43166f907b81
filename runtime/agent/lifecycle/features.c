#include "lifecycle/features.h"

#include "features/arena/arena.h"
#include "features/attach/attach.h"
#include "features/calls/calls.h"
#include "features/calls/parking.h"
#include "features/control/control.h"
#include "features/control/debug_signal.h"
#include "features/copies/copies.h"
#include "features/footprint/footprint.h"
#include "features/heap/heap.h"
#include "features/history/history.h"
#include "features/mappings/mappings.h"
#include "features/probes/probes.h"
#include "features/sample/clocks.h"
#include "features/schedule/schedule.h"
#include "features/servers/queries.h"
#include "features/servers/requests.h"
#include "features/snapshot/snapshot.h"
#include "features/snapshot/stop.h"
#include "features/snapshot/triggers.h"
#include "features/spans/own_spans.h"
#include "features/spans/tasks.h"
#include "features/taps/taps.h"
#include "features/timeline/timeline.h"
#include "features/waits/holders.h"
#include "features/waits/waits.h"

/* The order matters in five ways. The schedule is read before the clocks retire. The locks' queues
 * are there before waits are switched on. An attachment sees the clocks' signals before they do.
 * The timeline comes before all that write to it or read its settings. And what a thread is inside
 * ends from the inside out: the program's own spans, calls, a wait, a request, and last the task.
 */
const zp_feature zp_features[] = {
    {
        .start = zp_attach_start,
        .begin_thread = zp_attach_begin_thread,
        .retire_thread = zp_attach_vacate_slot,
        .vacate_slot = zp_attach_vacate_slot,
        .take_signal = zp_attach_take_signal,
        .fork = zp_attach_forget_timers,
    },
    {
        .start = zp_schedule_start,
        .open = zp_schedule_open,
        .enrol = zp_schedule_enrol,
        .begin_thread = zp_schedule_begin_thread,
        .retire_thread = zp_schedule_retire_thread,
        .close = zp_schedule_close,
    },
    {
        .start = zp_clocks_start,
        .begin_thread = zp_clocks_begin_thread,
        .retire_thread = zp_clocks_retire_thread,
        .vacate_slot = zp_clocks_give_back,
        .take_signal = zp_clocks_take_signal,
        .hold_signal = zp_clocks_hold,
        .pause = zp_clocks_pause,
        .fork = zp_clocks_wake_when_busy,
        .close = zp_clocks_close,
    },
    {
        .start = zp_heap_start,
        .open = zp_heap_open,
        .ready = zp_heap_count_early_blocks,
        .attach = zp_heap_attach,
        .begin_thread = zp_heap_begin_thread,
        .pause = zp_heap_pause,
        .before_exec = zp_heap_is_worth_a_profile,
        .close = zp_heap_close,
    },
    {.start = zp_arenas_start},
    {.start = zp_mappings_start, .open = zp_mappings_open},
    {.start = zp_copies_start, .attach = zp_copies_attach, .pause = zp_copies_pause},
    {
        .start = zp_timeline_start,
        .open = zp_timeline_open,
        .enrol = zp_timeline_enrol,
        .unwind_to = zp_timeline_unwind_to,
        .close = zp_timeline_close,
    },
    {.start = zp_history_start, .open = zp_history_open, .close = zp_history_close},
    {.open = zp_footprint_open, .close = zp_footprint_close},
    {.start = zp_taps_start, .enrol = zp_taps_enrol},
    {.start = zp_spans_start, .enrol = zp_spans_enrol},
    {
        .start = zp_own_spans_start,
        .enrol = zp_own_spans_enrol,
        .end_thread = zp_own_spans_end_thread,
        .unwind_to = zp_own_spans_unwind_to,
    },
    {
        .start = zp_calls_start,
        .enrol = zp_calls_enrol,
        .end_thread = zp_calls_end_thread,
        .unwind_to = zp_calls_unwind_to,
        .pause = zp_call_parking_set,
    },
    {.ready = zp_probes_read_settings, .attach = zp_probes_attach},
    {.start = zp_holders_start, .end_thread = zp_holders_end_thread},
    {
        .start = zp_waits_start,
        .open = zp_waits_open,
        .enrol = zp_waits_enrol,
        .end_thread = zp_waits_end_thread,
    },
    {.start = zp_queries_start, .enrol = zp_queries_enrol},
    {
        .start = zp_requests_start,
        .enrol = zp_requests_enrol,
        .create_thread = zp_requests_share,
        .end_thread = zp_requests_end_thread,
    },
    {
        .start = zp_tasks_start,
        .enrol = zp_task_enrol,
        .create_thread = zp_task_prepare,
        .begin_thread = zp_task_begin,
        .end_thread = zp_task_end,
    },
    {
        .start = zp_snapshot_triggers_start,
        .open = zp_snapshot_triggers_open,
        .ready = zp_snapshot_triggers_arm,
        .take_signal = zp_world_take_signal,
        .before_exec = zp_snapshots_before_exec,
        .before_exit = zp_snapshots_end,
    },
    {
        .ready = zp_debug_signal_arm,
        .take_signal = zp_control_take_signal,
        .before_exit = zp_debug_signal_end,
    },
};

const size_t zp_feature_count = sizeof zp_features / sizeof *zp_features;

bool zp_features_take_signal(const siginfo_t *info, ucontext_t *context) {
    ZP_EACH_FEATURE_WITH(take_signal, feature) {
        if (feature->take_signal(info, context)) return true;
    }
    return false;
}

void zp_features_hold_signal(zp_thread *thread, bool is_held) {
    ZP_TELL_FEATURES(hold_signal, thread, is_held);
}
