#include "features/history/history.h"

#include "base/memory.h"
#include "base/now.h"
#include "base/settings.h"
#include "core/cells/cells.h"
#include "core/process/process.h"
#include "features/footprint/footprint.h"
#include "features/heap/peak.h"
#include "features/heap/shadow.h"
#include "features/history/changes.h"

/* Every bound is a multiple of the first length. */
#define GRID_NS (10 * ZP_NS_PER_MS)
static const uint16_t lengths_ms[] = {10, 20, 50, 100, 250, 500, 1000};
/* Age alone makes a slice last this fraction of the run, up to the limit. */
#define AGE_DIVISOR 2000
#define MOST_FOR_AGE_NS (250 * ZP_NS_PER_MS)

/* What a slice is taken to cost, with its later merges and its conversion. The costs may be a
 * fraction of the CPU time, and a far smaller one of the elapsed time. Some can be saved up. */
#define LINE_COST_NS 4
#define CHANGE_COST_NS 500
#define TIME_DIVISOR 300
#define ELAPSED_DIVISOR 3000
#define MOST_CREDIT_NS ((int64_t)(3 * ZP_NS_PER_MS))
/* Enough to make a slice last its longest. */
#define MOST_DEBT_NS ((int64_t)(2 * ZP_NS_PER_S / TIME_DIVISOR))

#define MOST_YIELDS 1000

static struct {
    _Atomic uint64_t due_monotonic_ns; /* 0 if no slice will be closed */
    _Atomic bool is_busy;
    zp_history_record *record;
    uint64_t origin_monotonic_ns, start_ns, cpu_at_start_ns;
    int64_t credit_ns;
    bool has_closed_any;
} * current;

static uint64_t round_down(uint64_t time_ns, uint64_t step_ns) {
    return time_ns - time_ns % step_ns;
}

static uint64_t next_length_ns(uint64_t now_ns) {
    uint64_t least_ns = zp_smaller(now_ns / AGE_DIVISOR, MOST_FOR_AGE_NS);
    if (current->credit_ns < 0) least_ns = zp_larger(least_ns, -current->credit_ns * TIME_DIVISOR);
    size_t i = 0;
    while (i + 1 < sizeof lengths_ms / sizeof *lengths_ms &&
           lengths_ms[i] * ZP_NS_PER_MS < least_ns)
        i++;
    return lengths_ms[i] * ZP_NS_PER_MS;
}

static void begin_slice(uint64_t start_ns, uint64_t cpu_ns) {
    uint64_t length_ns = next_length_ns(start_ns);
    uint64_t due_ns = round_down(start_ns, length_ns) + length_ns;
    bool ticks_often = zp_settings.period_ns && zp_settings.period_ns <= GRID_NS;
    current->start_ns = start_ns;
    current->cpu_at_start_ns = cpu_ns;
    current->record->open_end_ns = ticks_often ? due_ns : UINT64_MAX;
    current->record->open_start_ns = start_ns;
    current->due_monotonic_ns = current->origin_monotonic_ns + due_ns;
}

static void pay_for(const zp_slice_draft *draft, size_t line_count, uint64_t cpu_ns,
                    uint64_t elapsed_ns) {
    current->credit_ns += (int64_t)(cpu_ns / TIME_DIVISOR + elapsed_ns / ELAPSED_DIVISOR);
    if (current->credit_ns > MOST_CREDIT_NS) current->credit_ns = MOST_CREDIT_NS;
    current->credit_ns -=
        (int64_t)(line_count * LINE_COST_NS) + (int64_t)draft->change_count * CHANGE_COST_NS;
    if (current->credit_ns < -MOST_DEBT_NS) current->credit_ns = -MOST_DEBT_NS;
}

/* The next slice starts at `next_ns`. This one ends when it was due, unless the process has run
 * for longer than that with no look at the clock. The rest is an idle stretch. */
static void close_slice(uint64_t next_ns, zp_block newest) {
    uint64_t cpu_ns = zp_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    zp_slice slice = {current->start_ns, .cpu_ns = cpu_ns - current->cpu_at_start_ns};
    slice.end_ns =
        zp_smaller(next_ns, zp_larger(current->due_monotonic_ns - current->origin_monotonic_ns,
                                      round_down(slice.start_ns + slice.cpu_ns, GRID_NS)));

    int64_t end_bytes = zp_threads_live_bytes() - (int64_t)newest.size_bytes;
    bool was_noted = zp_peak_of_slice(&slice.peak_bytes);
    zp_slice_peak peak = was_noted ? ZP_PEAK_AS_NOTED : ZP_PEAK_AT_START;
    if (end_bytes > slice.peak_bytes) {
        peak = ZP_PEAK_AT_END;
        slice.peak_bytes = end_bytes;
    }
    zp_slice_draft draft = {0};
    pay_for(&draft, zp_changes_collect(&draft, peak, newest), slice.cpu_ns,
            next_ns - slice.start_ns);
    zp_peak_begin_slice(end_bytes);
    current->record->open_peak_bytes = 0;
    current->has_closed_any = true;
    if (!zp_log_append(&draft, slice)) {
        current->record->is_full = true;
        current->due_monotonic_ns = 0;
        return;
    }
    begin_slice(next_ns, cpu_ns);
    if (next_ns - slice.end_ns > GRID_NS)
        zp_footprint_note_idle(current->origin_monotonic_ns + slice.end_ns, end_bytes);
}

static bool is_due(uint64_t monotonic_ns) {
    uint64_t due_ns =
        current ? atomic_load_explicit(&current->due_monotonic_ns, memory_order_relaxed) : 0;
    return due_ns && monotonic_ns >= due_ns;
}

/* Signals are blocked, so that no handler of the program's leaves a slice half closed. */
static void close_if_due(uint64_t monotonic_ns, zp_block newest) {
    if (zp_process_stage_now() != ZP_PROCESS_RECORDING || current->is_busy) return;
    uint64_t mask = zp_block_signals();
    if (!atomic_exchange(&current->is_busy, true)) {
        if (is_due(monotonic_ns)) {
            if (monotonic_ns > zp_recording.header->last_monotonic_ns)
                zp_recording.header->last_monotonic_ns = monotonic_ns;
            close_slice(round_down(monotonic_ns - current->origin_monotonic_ns, GRID_NS), newest);
        }
        current->is_busy = false;
    }
    zp_change_signal_mask(SIG_SETMASK, mask);
}

void zp_history_tick(uint64_t monotonic_ns) {
    if (is_due(monotonic_ns)) close_if_due(monotonic_ns, (zp_block){0});
}

static bool is_due_by_coarse_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return is_due((uint64_t)now.tv_sec * ZP_NS_PER_S + (uint64_t)now.tv_nsec);
}

/* The history stays busy once it is closed, and threads run on after an attachment. */
static bool is_slice_being_read(uint64_t monotonic_ns) {
    return current->is_busy && is_due(monotonic_ns - 2 * GRID_NS) &&
           zp_process_stage_now() == ZP_PROCESS_RECORDING;
}

/* Apart from its caller, which follows every read and so must save few registers. */
__attribute__((noinline)) static void close_after_wait(void) {
    uint64_t monotonic_ns = zp_now_ns();
    close_if_due(monotonic_ns, (zp_block){0});
    /* Of threads that wake together, none may work on while the slice from before is still read. */
    for (int i = 0; i < MOST_YIELDS && is_slice_being_read(monotonic_ns); i++)
        zp_syscall(SYS_sched_yield);
}

void zp_history_wake(void) {
    if (unlikely(current && is_due_by_coarse_clock())) close_after_wait();
}

/* The block is counted already, but belongs to the next slice. */
static void look_before(zp_thread *thread, const void *block) {
    if (likely(!is_due_by_coarse_clock())) return;
    close_if_due(zp_now_ns(), block ? zp_shadow_get(thread, (uintptr_t)block) : (zp_block){0});
}

bool zp_history_start(void) {
    if (!zp_setting_number("HISTORY", 0, 1, 1)) return true;
    current = zp_memory_map(sizeof *current, ZP_WIPED_ON_FORK);
    zp_peak_on_growth = look_before;
    return current && zp_log_start() && zp_changes_start();
}

void zp_history_open(void) {
    if (!current) return;
    current->record = zp_changes_open() ? zp_record_new(sizeof *current->record) : NULL;
    if (!current->record) return;
    zp_log_open(current->record);
    zp_peak_tell_slices_in(&current->record->open_peak_bytes);
    current->origin_monotonic_ns = zp_recording.header->start_monotonic_ns;
    current->credit_ns = MOST_CREDIT_NS;
    begin_slice(0, zp_clock_ns(CLOCK_PROCESS_CPUTIME_ID));
    zp_record_publish(ZP_LIST_HISTORY, &current->record->record);
}

/* Only a closed slice has a peak of its own. That of a run's only slice is the run's. */
void zp_history_close(zp_ending ending) {
    if (ending == ZP_ENDING_EXEC || !current || !current->has_closed_any) return;
    uint64_t mask = zp_block_signals();
    if (!atomic_exchange(&current->is_busy, true) && current->due_monotonic_ns)
        close_slice(zp_now_ns() - current->origin_monotonic_ns, (zp_block){0});
    zp_change_signal_mask(SIG_SETMASK, mask);
}
