#include "features/sample/cost.h"

#include "base/settings.h"
#include "core/record/names.h"
#include "core/signal/signal.h"

#define MEASURED_BELOW_PERIOD_NS ZP_NS_PER_MS
/* A third of a microsecond, but more than the one step that any two readings may differ by. */
#define SHORTEST_INTERRUPT_TICKS (ZP_ROUGH_TICKS_PER_US / 3 + 2)
#define MOST_TICKS_PER_US (2 * ZP_ROUGH_TICKS_PER_US)
/* Anything longer holds another thread's turn on the processor. */
#define LONGEST_COST_NS 100000
#define REMEMBERED_MEASUREMENTS 8
#define SAMPLES_PER_MEASUREMENT 48
#define LEAST_COSTS_IN_PERIOD 4

uint64_t zp_sample_period_ns(const zp_sample_cost *cost) {
    return zp_settings.period_ns << cost->period_doublings;
}

bool zp_sample_cost_slow_down(zp_sample_cost *cost) {
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    if (cost->measurement_count < REMEMBERED_MEASUREMENTS / 2 ||
        cost->mean_ns * LEAST_COSTS_IN_PERIOD <= zp_sample_period_ns(cost))
        return false;
    while (cost->mean_ns * LEAST_COSTS_IN_PERIOD > zp_sample_period_ns(cost))
        cost->period_doublings++;
    cost->stay.interrupt_ticks = cost->stay.end_ticks = 0;
    if (!atomic_flag_test_and_set(&has_told))
        zp_record_note("samples cost so much on this machine that fewer were taken than --hz asks "
                       "for; times are right, and a lower --hz would do as well");
    return true;
}

static bool is_signal_pending(void) {
    uint64_t pending = 0;
    zp_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return pending & ZP_SIGNAL_BIT(ZP_SIGNAL);
}

/* Returns the length of the gap that brought the signal, or 0 if that was missed. */
static uint64_t await_interrupt(uint64_t period_ns) {
    uint64_t deadline = zp_read_ticks() + period_ns * MOST_TICKS_PER_US / 1000;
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
    cost->stay.interrupt_ticks = await_interrupt(zp_sample_period_ns(cost));
    cost->stay.end_ticks = zp_read_ticks();
}
