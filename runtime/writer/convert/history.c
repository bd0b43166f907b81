#include "writer/convert/history.h"

#include "history_tables.h"

zp_offset zp_offset_of_counters(const zp_conversion *self, const zp_cell *cell) {
    const zp_recording *recording = self->recording;
    return recording->header.cells.offset +
           (zp_offset)((const char *)&cell->heap - (const char *)recording->cells);
}

zp_counter zp_counter_in_cell(const zp_conversion *self, const zp_cell *cell,
                              const uint64_t *word) {
    zp_counter counter = {zp_offset_of_counters(self, cell), .value = (double)*word};
    counter.weights[word - (const uint64_t *)&cell->heap] = 1;
    return counter;
}

zp_portions zp_history_divide(const zp_conversion *self, zp_counter counter, int64_t amount) {
    zp_portions portions = {0};
    if (!self->history.slices.count || amount <= 0) return portions;
    long double so_far = 0;
    int64_t given = 0;
    for (zp_past past = zp_past_of(&self->history, counter.offset);
         counter.value > 0 && zp_past_next(&past);) {
        for (size_t i = 0; i < ZP_CHANGE_WORDS; i++)
            so_far += (long double)(int64_t)past.change.words[i] * counter.weights[i];
        long double share = so_far < counter.value ? so_far / counter.value : 1;
        int64_t due = share > 0 ? (int64_t)(share * amount + 0.5L) : 0;
        if (due <= given) continue;
        ZP_PUSH(&portions, ((zp_portion){past.slice, due - given}));
        given = due;
    }
    if (given < amount)
        ZP_PUSH(&portions, ((zp_portion){(uint32_t)self->history.slices.count, amount - given}));
    return portions;
}

static ecoprof_table *history_of(zp_conversion *self, const ecoprof_table *table) {
    if (self->followed_table == table) return self->history_table;
    char *name = zp_format(ZP_HISTORY_PREFIX "%s", table->name);
    self->followed_table = table;
    self->history_table = (ecoprof_table *)ecoprof_find_table(self->profile, name);
    if (!self->history_table) {
        ecoprof_column columns[ECOPROF_MAX_COLUMNS] = {{.name = "row", .kind = ECOPROF_NUMBER},
                                                       {.name = "slice", .kind = ECOPROF_NUMBER}};
        size_t count = 2;
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].kind == ECOPROF_AMOUNT) columns[count++] = table->columns[i];
        self->history_table = ecoprof_add_table(self->profile, name, columns, count);
    }
    free(name);
    return self->history_table;
}

void zp_history_add(zp_conversion *self, const ecoprof_table *table, size_t row, uint32_t slice,
                    const int64_t *values) {
    int64_t added[ECOPROF_MAX_COLUMNS], any = 0; /* not cleared, as this runs for every change */
    added[0] = (int64_t)row;
    added[1] = slice;
    for (size_t i = 0, count = 2; i < table->column_count; i++)
        if (table->columns[i].kind == ECOPROF_AMOUNT) any |= added[count++] = values[i];
    if (any) ecoprof_add_row(history_of(self, table), added);
}

void zp_history_follow(zp_conversion *self, const ecoprof_table *table, size_t row, size_t column,
                       int64_t amount, zp_counter counter) {
    zp_portions portions = zp_history_divide(self, counter, amount);
    int64_t values[ECOPROF_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < portions.count; i++) {
        values[column] = portions.items[i].amount;
        zp_history_add(self, table, row, portions.items[i].slice, values);
    }
    free(portions.items);
}

static uint64_t at_most(uint64_t value, uint64_t most) {
    return value < most ? value : most;
}

static void add_slice(ecoprof_table *table, zp_slice slice, uint64_t wall_ns) {
    ecoprof_add_row(table, (int64_t[]){(int64_t)at_most(slice.start_ns, wall_ns),
                                       (int64_t)at_most(slice.end_ns, wall_ns),
                                       (int64_t)slice.cpu_ns, slice.peak_bytes});
}

void zp_convert_history(zp_conversion *self) {
    static const ecoprof_column columns[] = {{.name = "start_ns", .kind = ECOPROF_NUMBER},
                                             {.name = "end_ns", .kind = ECOPROF_NUMBER},
                                             {.name = "cpu_ns", .kind = ECOPROF_NUMBER},
                                             {.name = "peak_bytes", .kind = ECOPROF_NUMBER}};
    const zp_history_log *log = &self->history;
    const ecoprof_run *run = &self->profile->run;
    if (!log->is_known) return;
    ecoprof_table *table =
        ecoprof_add_table(self->profile, ZP_HISTORY_TABLE, columns, ZP_COUNT_OF(columns));
    zp_slice open = {log->state.open_start_ns, log->state.open_end_ns, run->cpu_ns,
                     (int64_t)self->recording->header.peak_bytes};
    for (size_t i = 0; i < log->slices.count; i++) {
        zp_slice slice = log->slices.items[i];
        add_slice(table, slice, run->wall_ns);
        if (slice.end_ns > open.start_ns) open.start_ns = slice.end_ns;
        if (slice.peak_bytes >= open.peak_bytes) open.peak_bytes = 0;
        open.cpu_ns -= at_most(slice.cpu_ns, open.cpu_ns);
    }
    /* One that only equals the run's peak must not pass for it, since its rows may be others. */
    uint64_t run_peak_bytes = self->recording->header.peak_bytes;
    if (!open.peak_bytes && run_peak_bytes && log->state.open_peak_bytes > 0)
        open.peak_bytes = (int64_t)at_most(log->state.open_peak_bytes, run_peak_bytes - 1);
    /* A process may have been killed while it closed that slice. */
    if (log->state.is_full || open.end_ns <= open.start_ns) open.end_ns = run->wall_ns;
    if (open.end_ns < open.start_ns) open.end_ns = open.start_ns;
    add_slice(table, open, run->wall_ns);
}
