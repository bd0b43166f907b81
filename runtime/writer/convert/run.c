/* The run as a whole: how it ended, its threads and names, and which cells can be believed. */
#include <sys/wait.h>
#include <time.h>

#include "system/clocks.h"
#include "writer/convert/steps.h"

/* Together these stay below what a column of a profile may add up to. */
#define MAX_COUNTER_TOTAL (UINT64_C(1) << 60)
#define MAX_CPU_NS (UINT64_C(1) << 59) /* 18 years */

static void describe_ending(const zp_conversion *self, ecoprof_run *run) {
    const zp_recording_header *header = &self->recording->header;
    int status = self->options->wait_status;
    run->complete = true;
    if (header->ending == ZP_ENDING_EXEC) {
        run->ending = ECOPROF_ENDING_EXEC;
    } else if (header->ending == ZP_ENDING_EXIT || header->ending == ZP_ENDING_IMMEDIATE_EXIT) {
        run->ending =
            header->ending == ZP_ENDING_EXIT ? ECOPROF_ENDING_EXIT : ECOPROF_ENDING_IMMEDIATE_EXIT;
        run->ending_code = header->ending_code;
    } else if (header->ending == ZP_ENDING_DETACHED) {
        run->ending = ECOPROF_ENDING_RUNNING;
    } else if (!self->options->has_wait_status) {
        run->ending = self->recording->is_locked ? ECOPROF_ENDING_RUNNING : ECOPROF_ENDING_UNKNOWN;
        run->complete = false;
    } else if (WIFSIGNALED(status)) {
        run->ending = ECOPROF_ENDING_SIGNAL;
        run->ending_code = WTERMSIG(status);
        run->complete = false;
    } else { /* by a system call that no hook saw */
        run->ending = ECOPROF_ENDING_IMMEDIATE_EXIT;
        run->ending_code = WEXITSTATUS(status);
    }
}

static uint64_t measure_wall_ns(const zp_recording_header *header, ecoprof_ending ending) {
    /* A signal is known only to the parent, which has just seen the process die. */
    bool is_now = ending == ECOPROF_ENDING_RUNNING || ending == ECOPROF_ENDING_SIGNAL;
    is_now &= header->ending != ZP_ENDING_DETACHED;
    uint64_t end_ns = is_now ? (uint64_t)zp_now_ns() : header->last_monotonic_ns;
    return end_ns > header->start_monotonic_ns ? end_ns - header->start_monotonic_ns : 0;
}

static void add_threads(zp_conversion *self) {
    zp_recording *recording = self->recording;
    for (size_t i = 0; i < recording->thread_count; i++) {
        zp_thread_entry *entry = &recording->threads[i];
        if (entry->cpu_ns > MAX_CPU_NS - self->profile->run.cpu_ns) {
            entry->cpu_ns = 0;
            recording->damage_count++;
        }
        self->profile->run.cpu_ns += entry->cpu_ns;
        ecoprof_string name =
            ecoprof_add_bytes(self->profile, entry->name, strnlen(entry->name, sizeof entry->name));
        ecoprof_add_thread(self->profile,
                           (ecoprof_thread){.name = name,
                                            .tid = entry->tid,
                                            .thread_count = entry->thread_count ?: 1});
    }
    ecoprof_set_fact(self->profile, "tasks", recording->header.threads_created);
}

/* Adds the magnitudes of a cell's counters to `total`, unless that would make it absurd. */
static bool counters_fit(const zp_cell *cell, uint64_t *total) {
    int64_t counters[(sizeof *cell - offsetof(zp_cell, heap)) / sizeof(int64_t)];
    memcpy(counters, (const char *)cell + offsetof(zp_cell, heap), sizeof counters);
    uint64_t sum = *total;
    for (size_t i = 0; i < ZP_COUNT_OF(counters); i++) {
        sum += counters[i] < 0 ? -(uint64_t)counters[i] : (uint64_t)counters[i];
        bool may_be_negative = (zp_cell_has_blocks(cell) || cell->kind == ZP_CELL_MAPPING) &&
                               i == ZP_COUNT_OF(counters) - 1;
        if (sum > MAX_COUNTER_TOTAL || (counters[i] < 0 && !may_be_negative)) return false;
    }
    *total = sum;
    return true;
}

/* The others keep their places, since snapshots refer to cells by id. */
static void drop_impossible_cells(zp_recording *recording) {
    uint64_t total = 0;
    for (size_t i = 0; i < recording->cell_count; i++) {
        zp_cell *cell = &recording->cells[i];
        if (cell->kind == ZP_CELL_UNUSED) continue;
        zp_settle_light_cell(&recording->header, cell);
        bool has_path = cell->path < ZP_PATH_FIRST_FRAME || cell->path < recording->path_count;
        if (cell->kind < ZP_CELL_KIND_COUNT && has_path && cell->thread < recording->thread_count &&
            counters_fit(cell, &total))
            continue;
        recording->cells[i] = (zp_cell){0};
        recording->damage_count++;
    }
}

void zp_convert_run(zp_conversion *self) {
    const zp_recording_header *header = &self->recording->header;
    ecoprof_run *run = &self->profile->run;
    run->program = ecoprof_add_string(self->profile, header->program);
    run->pid = header->pid;
    run->clock = header->clock == ZP_CLOCK_PERF    ? ECOPROF_CLOCK_PERF
                 : header->clock == ZP_CLOCK_TIMER ? ECOPROF_CLOCK_TIMER
                                                   : ECOPROF_CLOCK_NONE;
    run->period_ns = header->period_ns;
    run->start_unix_ns = header->start_unix_ns;
    describe_ending(self, run);
    run->wall_ns = measure_wall_ns(header, run->ending);
    add_threads(self);
    if (header->children_cpu_ns && header->children_cpu_ns < MAX_CPU_NS)
        ecoprof_set_fact(self->profile, "children_cpu_ns", (int64_t)header->children_cpu_ns);
    drop_impossible_cells(self->recording);
}

ecoprof_string zp_string_of_name(zp_conversion *self, uint32_t name) {
    if (!name) return 0;
    uint32_t *known = zp_map_at(&self->name_ids, name);
    if (!*known)
        *known = 1 + ecoprof_add_string(self->profile, zp_recording_name(self->recording, name));
    return *known - 1;
}
