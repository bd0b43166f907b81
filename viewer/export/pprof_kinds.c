#include "export/pprof_kinds.h"

#include <string.h>

#include "containers/array.h"

static const zp_sample_type cpu[] = {
    {"samples", ZP_UNIT_COUNT, .metric = ZP_METRIC_SAMPLES},
    {"cpu", ZP_UNIT_NANOSECONDS, .metric = ZP_METRIC_CPU},
};
static const zp_sample_type memory[] = {
    {"alloc_objects", ZP_UNIT_COUNT, .metric = ZP_METRIC_ALLOCS},
    {"alloc_space", ZP_UNIT_BYTES, .metric = ZP_METRIC_ALLOC_BYTES},
    {"inuse_objects", ZP_UNIT_COUNT, .metric = ZP_METRIC_LIVE_BLOCKS},
    {"inuse_space", ZP_UNIT_BYTES, .metric = ZP_METRIC_LIVE_BYTES},
};
static const zp_sample_type block[] = {
    {"contentions", ZP_UNIT_COUNT, ZP_METRIC_WAIT, "waits"},
    {"delay", ZP_UNIT_NANOSECONDS, .metric = ZP_METRIC_WAIT},
};
static const zp_sample_type space = {"space", ZP_UNIT_BYTES, .metric = ZP_METRIC_ALLOC_BYTES};

#define TYPES(list) list, ZP_COUNT_OF(list)

const zp_pprof_kind zp_pprof_kinds[] = {
    {"cpu", "profile", TYPES(cpu), .default_type = 1, .period = &cpu[1], .is_timed = true},
    {"heap", "heap", TYPES(memory), .default_type = 3, .period = &space},
    {"allocs", "allocs", TYPES(memory), .default_type = 1, .period = &space},
    {"block", "block", TYPES(block), .default_type = 1, .period = &block[0]},
    {0},
};

const zp_pprof_kind *zp_pprof_kind_named(const char *name, ecoprof_error *error) {
    for (const zp_pprof_kind *kind = zp_pprof_kinds; kind->name; kind++)
        if (strcmp(name, kind->name) == 0) return kind;
    ecoprof_fail(error, "unknown kind of pprof profile '%s'; choose cpu, heap, allocs or block",
                 name);
    return NULL;
}
