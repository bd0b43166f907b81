/* What a sample costs the thread that it interrupts.
 *
 * Most of that passes before the handler starts and after it ends, and in a virtual machine it is
 * tens of microseconds. So now and then the handler stays, reading the clock, until the next sample
 * is due. The gap in its readings is the interrupt. That signal is delivered as soon as the handler
 * returns, and handling it shows the rest. Staying takes a period, so it is done only above the
 * default rate, where the cost matters. */
#ifndef ZP_AGENT_SAMPLE_COST_H
#define ZP_AGENT_SAMPLE_COST_H

#include "base/system.h"
#include "features/calls/timing.h"

typedef struct {
    uint64_t mean_ns; /* 0 until it is known */
    struct {
        zp_clock_reading start;
        uint64_t interrupt_ticks, end_ticks;
    } stay; /* all 0 unless one has just ended */
    uint32_t measurement_count, samples_to_pass;
    unsigned period_doublings;
} zp_sample_cost;

/* Whether the period that ends with this signal was spent in the handler. */
static inline bool zp_sample_cost_has_stayed(const zp_sample_cost *cost) {
    return cost->stay.end_ticks;
}

/* Call last in handling each signal of a clock. */
void zp_sample_cost_measure(zp_sample_cost *cost, bool is_from_perf);

/* The period of the thread's perf event. */
uint64_t zp_sample_period_ns(const zp_sample_cost *cost);

/* The cost is known only to within a fifth or so, and what is missed counts as the program's time.
 * So if samples take over a quarter of the period, this lengthens it and returns true. */
bool zp_sample_cost_slow_down(zp_sample_cost *cost);

#endif
