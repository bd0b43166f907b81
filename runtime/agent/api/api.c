#include "api/api.h"

#include "api/phases.h"
#include "arena/arena.h"

const struct zprof_api_ zp_api = {
    .arena_alloc = zp_arena_alloc,
    .arena_free = zp_arena_free,
    .arena_reset = zp_arena_reset,
    .pause = zp_phase_pause,
    .resume = zp_phase_resume,
    .dump = zp_phase_dump,
};
