#include "features/sample/cost.h"

#include "base/settings.h"
#include "core/signal/signal.h"

#define MEASURED_BELOW_PERIOD_NS ZP_NS_PER_MS
#define SHORTEST_INTERRUPT_TICKS 1000
#define MOST_TICKS_PER_NS 6
/* Anything longer holds another thread's turn on the processor. */
#define LONGEST_COST_NS 100000
#define REMEMBERED_MEASUREMENTS 8
#define SAMPLES_PER_MEASUREMENT 48

static bool is_signal_pending(void) {
    uint64_t pending = 0;
    zp_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return pending & ZP_SIGNAL_BIT(ZP_SIGNAL);
}

/* Returns the length of the gap that brought the signal, or 0 if that was missed. */
static uint64_t await_interrupt(void) {
    uint64_t deadline = zp_read_ticks() + zp_settings.period_ns * MOST_TICKS_PER_NS;
    while (!is_signal_pending()) {
        uint64_t before, after = zp_read_ticks();
        do {
            before = after;
            after = zp_read_ticks();
            if (after > deadline) return 0;
        } while (after - before < SHORTEST_INTERRUPT_TICKS);
        if (is_signal_pending()) return after - before;
    }
    return 0;
}

static void add_measurement(zp_sample_cost *cost) {
    uint64_t ticks = cost->stay.interrupt_ticks + zp_read_ticks() - cost->stay.end_ticks;
    zp_clock_reading start = cost->stay.start, end = zp_read_both_clocks();
    if (ticks >= end.ticks - start.ticks || ticks > UINT32_MAX) return;
    uint64_t cost_ns = ticks * (end.monotonic_ns - start.monotonic_ns) / (end.ticks - start.ticks);
    if (cost_ns > LONGEST_COST_NS) return;
    cost->measurement_count += cost->measurement_count < REMEMBERED_MEASUREMENTS;
    cost->mean_ns =
        (cost->mean_ns * (cost->measurement_count - 1) + cost_ns) / cost->measurement_count;
}

void zp_sample_cost_measure(zp_sample_cost *cost, bool is_from_perf) {
    if (zp_settings.period_ns >= MEASURED_BELOW_PERIOD_NS) return;
    if (is_from_perf && cost->stay.interrupt_ticks) add_measurement(cost);
    cost->stay.interrupt_ticks = cost->stay.end_ticks = 0;
    if (!is_from_perf || cost->samples_to_pass--) return;
    /* The first few come sooner. */
    cost->samples_to_pass =
        2 + SAMPLES_PER_MEASUREMENT * cost->measurement_count / REMEMBERED_MEASUREMENTS;
    cost->stay.start = zp_read_both_clocks();
    cost->stay.interrupt_ticks = await_interrupt();
    cost->stay.end_ticks = zp_read_ticks();
}
