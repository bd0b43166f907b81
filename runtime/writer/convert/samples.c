/* Sampled time. The kernel knows exactly how long each thread ran; samples say where.
 *
 * Perf samples carry their own time. What is left of a thread's time was spent in the kernel, and
 * goes to the ticks that ended a system call, as far as they can vouch for it. What still remains
 * (page faults, the last part of a period) is spread over all samples. Where that would be a guess,
 * it is shown as [unsampled]. */
#include <math.h>

#include "abi/probes.h"
#include "writer/base/files.h"
#include "writer/convert/history.h"

#define KERNEL_SLACK 1.5
#define KERNEL_SLACK_NS 8e6
#define MAX_SPREAD_SHARE 0.25
#define MAX_SPREAD_NS 20e6
#define UNSAMPLED_WARNING_SHARE 0.1

enum { STACK, THREAD, ROUTE, SAMPLES, CPU_NS, COLUMN_COUNT };

static const ecoprof_column columns[COLUMN_COUNT] = {
    [STACK] = {.name = "stack", .kind = ECOPROF_STACK},
    [THREAD] = {.name = "thread", .kind = ECOPROF_THREAD},
    [ROUTE] = {.name = "route", .kind = ECOPROF_STRING},
    [SAMPLES] = {.name = "samples", .kind = ECOPROF_AMOUNT},
    [CPU_NS] = {.name = "cpu_ns", .kind = ECOPROF_AMOUNT},
};

typedef struct {
    double direct_ns, kernel_ns;       /* the sums of its cells */
    double direct_scale, kernel_scale; /* what each of their nanoseconds is worth */
    double unsampled_ns;
} thread_time;

static void share_out(thread_time *time, double cpu_ns) {
    /* A process that died young may never have read its clock. */
    if (cpu_ns == 0) cpu_ns = time->direct_ns + time->kernel_ns;
    double direct_ns = time->direct_ns < cpu_ns ? time->direct_ns : cpu_ns;
    double kernel_ns = cpu_ns - direct_ns;
    double vouched_ns = time->kernel_ns > 0 ? time->kernel_ns * KERNEL_SLACK + KERNEL_SLACK_NS : 0;
    if (kernel_ns > vouched_ns) kernel_ns = vouched_ns;

    double sampled_ns = direct_ns + kernel_ns, left_ns = cpu_ns - sampled_ns, stretch = 1;
    if (sampled_ns == 0 || (left_ns > cpu_ns * MAX_SPREAD_SHARE && left_ns > MAX_SPREAD_NS))
        time->unsampled_ns = left_ns;
    else
        stretch = cpu_ns / sampled_ns;
    if (time->direct_ns > 0) time->direct_scale = stretch * direct_ns / time->direct_ns;
    if (time->kernel_ns > 0) time->kernel_scale = stretch * kernel_ns / time->kernel_ns;
}

static thread_time *weigh_threads(const zp_recording *recording) {
    thread_time *times = zp_allocate(recording->thread_count + 1, sizeof *times);
    for (size_t i = 0; i < recording->cell_count; i++) {
        const zp_cell *cell = &recording->cells[i];
        if (cell->kind != ZP_CELL_SAMPLE) continue;
        times[cell->thread].direct_ns += (double)cell->sample.direct_ns;
        times[cell->thread].kernel_ns += (double)cell->sample.kernel_ns;
    }
    for (size_t i = 0; i < recording->thread_count; i++)
        share_out(&times[i], (double)recording->threads[i].cpu_ns);
    return times;
}

/* The stubs that the pass adds are in the program's file, but their time is zprof's. */
static bool is_own(zp_conversion *self, zp_path_id path) {
    if (path == ZP_PATH_ZPROF) return true;
    ecoprof_id stack = zp_stack_of_path(self, path);
    const ecoprof *profile = self->profile;
    ecoprof_id leaf = profile->frames.items[profile->stacks.items[stack].frame].function;
    return zp_starts_with(ecoprof_text(profile, profile->functions.items[leaf].name),
                          ZP_SYMBOL_PREFIX);
}

static void add_sampled_row(zp_conversion *self, ecoprof_table *table, const int64_t *row,
                            const zp_cell *cell, const thread_time *time) {
    size_t added = ecoprof_sum_row(table, row);
    zp_history_follow(self, table, added, SAMPLES, row[SAMPLES],
                      zp_counter_in_cell(self, cell, &cell->sample.count));
    zp_counter cpu = {zp_offset_of_counters(self, cell),
                      {0, time->direct_scale, time->kernel_scale}, /* as in zp_sample_counters */
                      (double)row[CPU_NS]};
    zp_history_follow(self, table, added, CPU_NS, row[CPU_NS], cpu);
}

static int64_t add_sampled(zp_conversion *self, ecoprof_table *table, const thread_time *times) {
    int64_t total_ns = 0;
    for (size_t i = 0; i < self->recording->cell_count; i++) {
        const zp_cell *cell = &self->recording->cells[i];
        if (cell->kind != ZP_CELL_SAMPLE) continue;
        const thread_time *time = &times[cell->thread];
        int64_t row[COLUMN_COUNT] = {
            [THREAD] = zp_thread_of(cell),
            [SAMPLES] = (int64_t)cell->sample.count,
            [CPU_NS] = llround((double)cell->sample.direct_ns * time->direct_scale +
                               (double)cell->sample.kernel_ns * time->kernel_scale),
        };
        if (!row[SAMPLES] && !row[CPU_NS]) continue;
        bool is_zprofs = is_own(self, cell->path);
        row[STACK] = zp_stack_of_path(self, is_zprofs ? ZP_PATH_ZPROF : cell->path);
        row[ROUTE] = zp_string_of_name(self, cell->route);
        add_sampled_row(self, table, row, cell, time);
        total_ns += row[CPU_NS];
        if (cell->detail && is_zprofs)
            ZP_PUSH(&self->own_times, ((zp_own_time){cell->detail, (double)row[CPU_NS]}));
    }
    return total_ns;
}

static int64_t add_unsampled(zp_conversion *self, ecoprof_table *table, const thread_time *times) {
    int64_t total_ns = 0;
    for (size_t i = 0; i < self->recording->thread_count; i++) {
        int64_t row[COLUMN_COUNT] = {
            [THREAD] = (int64_t)i + 1, [CPU_NS] = (int64_t)times[i].unsampled_ns};
        if (!row[CPU_NS]) continue;
        ecoprof_id function = zp_stack_of_thread(self, &self->recording->threads[i]);
        ecoprof_id frame = zp_frame_named(self, "[unsampled]", ECOPROF_FUNCTION_SYNTHETIC);
        row[STACK] = ecoprof_add_stack(self->profile, function, frame);
        zp_offset clock = self->recording->header.threads.offset + i * sizeof(zp_thread_entry) +
                          offsetof(zp_thread_entry, cpu_ns);
        zp_history_follow(self, table, ecoprof_sum_row(table, row), CPU_NS, row[CPU_NS],
                          zp_counter_at(clock, self->recording->threads[i].cpu_ns));
        total_ns += row[CPU_NS];
    }
    return total_ns;
}

void zp_convert_samples(zp_conversion *self) {
    ecoprof *profile = self->profile;
    if (profile->run.clock == ECOPROF_CLOCK_NONE) return;
    ecoprof_table *table = ecoprof_add_table(profile, "samples", columns, COLUMN_COUNT);
    thread_time *times = weigh_threads(self->recording);
    int64_t sampled_ns = add_sampled(self, table, times);
    int64_t unsampled_ns = add_unsampled(self, table, times);
    free(times);

    profile->run.cpu_ns = (uint64_t)(sampled_ns + unsampled_ns);
    if (unsampled_ns <= MAX_SPREAD_NS) return;
    double share = (double)unsampled_ns / (double)profile->run.cpu_ns;
    if (share > UNSAMPLED_WARNING_SHARE)
        ecoprof_add_warning(profile,
                            "%.0f%% of the CPU time has no samples and is under [unsampled]: very "
                            "short threads, page faults or blocked signals",
                            share * 100);
}
