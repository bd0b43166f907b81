#include "api/api.h"

#include "arena/arena.h"

const struct zprof_api_ zp_api = {
    .arena_alloc = zp_arena_alloc,
    .arena_free = zp_arena_free,
    .arena_reset = zp_arena_reset,
};
