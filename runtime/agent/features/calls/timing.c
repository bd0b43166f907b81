/* The cost is that of the real routines, run on a tree of two scratch nodes. The cheapest of some
 * rounds counts, so an interruption cannot make the report take away too much. */
#include "features/calls/timing.h"

#include "features/calls/position.h"
#include "machine/probes.h"

#define ROUNDS 24
#define CALLS_PER_ROUND 256
#define READING_ATTEMPTS 4

double zp_ns_per_tick(zp_clock_reading start, zp_clock_reading end) {
    return zp_divide_quietly((int64_t)(end.monotonic_ns - start.monotonic_ns),
                             (int64_t)(end.ticks - start.ticks));
}

zp_clock_reading zp_read_both_clocks(void) {
    zp_clock_reading best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < READING_ATTEMPTS; attempt++) {
        uint64_t before = zp_read_ticks();
        uint64_t monotonic_ns = zp_clock_ns(CLOCK_MONOTONIC);
        uint64_t width = zp_read_ticks() - before;
        if (width >= narrowest) continue;
        narrowest = width;
        best = (zp_clock_reading){before + width / 2, monotonic_ns};
    }
    return best;
}

static void measure_cost(zp_call_setup_record *setup) {
    static const zp_call_function empty = {.id = 1, .weight = 1};
    zp_call_clock clock = {0};
    zp_call_counters caller, callee;
    zp_call_node nodes[2] = {{.counters = &caller, .clock = &clock, .children = {sizeof *nodes}},
                             {.key = empty.id, .counters = &callee, .clock = &clock}};
    zp_call_thread real = zp_call_self;
    zp_call_self = (zp_call_thread){.position = nodes, .clock = &clock};
    int64_t least_ticks = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        caller = callee = (zp_call_counters){0};
        clock.since_ticks = zp_read_ticks();
        for (int i = 0; i < CALLS_PER_ROUND; i++) zp_probe_empty_timed_call(&empty);
        if (caller.ticks + callee.ticks >= least_ticks) continue;
        least_ticks = caller.ticks + callee.ticks;
        setup->caller_cost_ticks = zp_divide_quietly(caller.ticks, CALLS_PER_ROUND);
        setup->callee_cost_ticks = zp_divide_quietly(callee.ticks, CALLS_PER_ROUND);
    }
    zp_call_self = real;
}

void zp_calls_calibrate(zp_call_setup_record *setup) {
    zp_clock_reading start = zp_read_both_clocks();
    measure_cost(setup);
    zp_clock_reading end = zp_read_both_clocks();
    setup->origin_ticks = start.ticks;
    setup->origin_monotonic_ns = start.monotonic_ns;
    setup->ns_per_tick = zp_ns_per_tick(start, end);
}
