/* Blocked time. Each stack ends in the call that blocked, and the waits that were still going on at
 * the end count up to it. */
#include "abi/spans.h"
#include "writer/convert/history.h"

/* With this, no sum can overflow. */
#define MAX_OPEN_TOTAL_NS (UINT64_C(1) << 60)

enum { STACK, THREAD, ROUTE, KIND, WAITS, WAIT_NS, COLUMN_COUNT };

static const ecoprof_column columns[COLUMN_COUNT] = {
    [STACK] = {.name = "stack", .kind = ECOPROF_STACK},
    [THREAD] = {.name = "thread", .kind = ECOPROF_THREAD},
    [ROUTE] = {.name = "route", .kind = ECOPROF_STRING},
    [KIND] = {.name = "kind", .kind = ECOPROF_STRING},
    [WAITS] = {.name = "waits", .kind = ECOPROF_AMOUNT},
    [WAIT_NS] = {.name = "wait_ns", .kind = ECOPROF_AMOUNT},
};

static size_t add_row(zp_conversion *self, ecoprof_table *table, const zp_cell *cell) {
    static const char *const kinds[1 << ZP_WAIT_KIND_BITS] = {
        [ZP_WAIT_IDLE] = "idle", [ZP_WAIT_LOCK] = "lock", [ZP_WAIT_IO] = "io"};
    ecoprof *profile = self->profile;
    ecoprof_id stack = zp_stack_of_path(self, cell->path);
    ecoprof_string call = zp_string_of_name(self, cell->detail >> ZP_WAIT_KIND_BITS);
    if (call)
        stack =
            ecoprof_add_stack(profile, stack, zp_frame_named(self, ecoprof_text(profile, call), 0));
    int64_t row[COLUMN_COUNT] = {
        [STACK] = stack,
        [THREAD] = zp_thread_of(cell),
        [ROUTE] = zp_string_of_name(self, cell->route),
        [KIND] = ecoprof_add_string(profile, kinds[cell->detail % ZP_COUNT_OF(kinds)]),
        [WAITS] = (int64_t)cell->timed.count,
        [WAIT_NS] = (int64_t)cell->timed.elapsed_ns,
    };
    return ecoprof_sum_row(table, row);
}

static void add_cell(zp_conversion *self, ecoprof_table *table, const zp_cell *cell) {
    if (!cell->timed.count) return;
    size_t row = add_row(self, table, cell);
    zp_history_follow(self, table, row, WAITS, (int64_t)cell->timed.count,
                      zp_counter_in_cell(self, cell, &cell->timed.count));
    zp_history_follow(self, table, row, WAIT_NS, (int64_t)cell->timed.elapsed_ns,
                      zp_counter_in_cell(self, cell, &cell->timed.elapsed_ns));
}

/* A thread that left its wait by longjmp has been using the CPU since, which is no part of it. */
static uint64_t open_wait_ns(const zp_conversion *self, const zp_waiter_record *waiter) {
    const zp_recording *recording = self->recording;
    uint64_t start_ns = recording->header.start_monotonic_ns, wall_ns = self->profile->run.wall_ns;
    if (!waiter->since_ns || waiter->thread >= recording->thread_count ||
        waiter->since_ns - start_ns >= wall_ns)
        return 0;
    uint64_t elapsed_ns = wall_ns - (waiter->since_ns - start_ns);
    uint64_t cpu_ns = recording->threads[waiter->thread].cpu_ns;
    if (waiter->thread == ZP_THREADS_LISTED || cpu_ns < waiter->thread_cpu_ns) return elapsed_ns;
    cpu_ns -= waiter->thread_cpu_ns;
    return elapsed_ns > cpu_ns ? elapsed_ns - cpu_ns : 0;
}

typedef ZP_ARRAY(zp_open_wait) open_waits;

static open_waits add_open_waits(zp_conversion *self, ecoprof_table *table) {
    open_waits added = {0};
    zp_records waiters =
        zp_recording_records(self->recording, ZP_LIST_WAITERS, sizeof(zp_waiter_record));
    uint64_t total_ns = 0;
    for (size_t i = 0; i < waiters.count; i++) {
        const zp_waiter_record *waiter = (const zp_waiter_record *)waiters.items[i];
        uint64_t wait_ns = open_wait_ns(self, waiter);
        if (!wait_ns || wait_ns > MAX_OPEN_TOTAL_NS - total_ns) continue;
        total_ns += wait_ns;
        ZP_PUSH(&added, ((zp_open_wait){waiter->lock, (int64_t)wait_ns}));
        add_row(self, table,
                &(zp_cell){.path = waiter->path,
                           .thread = waiter->thread,
                           .route = waiter->route,
                           .detail = waiter->detail,
                           .timed = {1, wait_ns}});
    }
    free((void *)waiters.items);
    return added;
}

void zp_convert_waits(zp_conversion *self) {
    const zp_recording *recording = self->recording;
    if (!(recording->header.flags & ZP_RECORDING_WAITS)) return;
    ecoprof_table *table = ecoprof_add_table(self->profile, "waits", columns, COLUMN_COUNT);
    for (size_t i = 0; i < recording->cell_count; i++)
        if (recording->cells[i].kind == ZP_CELL_WAIT) add_cell(self, table, &recording->cells[i]);
    open_waits unfinished = add_open_waits(self, table);
    zp_convert_holds(self, unfinished.items, unfinished.count);
    free(unfinished.items);
}
