#include "api/api.h"

#include "api/phases.h"
#include "api/snapshots.h"
#include "features/arena/arena.h"
#include "features/spans/own_spans.h"
#include "features/taps/taps.h"

static_assert((int)ZPROF_REQUEST == ZP_SPAN_REQUEST && (int)ZPROF_CALL == ZP_TRACE_CALL,
              "the same order");

const struct zprof_functions_ zp_api = {
    .arena_alloc = zp_arena_alloc,
    .arena_free = zp_arena_free,
    .arena_reset = zp_arena_reset,
    .pause = zp_phase_pause,
    .resume = zp_phase_resume,
    .dump = zp_phase_dump,
    .snapshot_take = zp_api_snapshot_take,
    .snapshot_count = zp_api_snapshot_count,
    .snapshot_get = zp_api_snapshot_get,
    .snapshot_find = zp_api_snapshot_find,
    .snapshot_serialize = zp_api_snapshot_serialize,
    .snapshot_delete = zp_api_snapshot_delete,
    .snapshot_delete_all = zp_api_snapshot_delete_all,
    .span_begin = zp_own_span_begin,
    .span_end = zp_own_span_end,
    .tap = zp_taps_add,
    .on_start = zp_taps_on_start,
    .on_end = zp_taps_on_end,
    .end_file = zp_taps_end_file,
};
