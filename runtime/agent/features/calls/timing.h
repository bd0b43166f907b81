/* Measures the time-stamp counter's rate, and what the timed probes themselves cost. */
#ifndef ZP_AGENT_CALL_TIMING_H
#define ZP_AGENT_CALL_TIMING_H

#include "abi/calls.h"

typedef struct {
    uint64_t ticks, monotonic_ns;
} zp_clock_reading;

/* The counter and the monotonic clock at one instant. */
zp_clock_reading zp_read_both_clocks(void);

double zp_ns_per_tick(zp_clock_reading start, zp_clock_reading end);

/* Fills the record's fields. It takes a third of a millisecond, and signals must be blocked. */
void zp_calls_calibrate(zp_call_setup_record *setup);

#endif
