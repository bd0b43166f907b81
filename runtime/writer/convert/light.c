/* Light mode. Sampled blocks become rows of the heap table, in heap.c. This file makes their counts
 * whole, and stores the exact totals that the rows stand for. */
#include "writer/convert/history.h"

enum { THREAD, SAMPLE_BYTES, ALLOCS, REALLOCS, FREES, ALLOC_BYTES, COLUMN_COUNT };

static const ecoprof_column columns[COLUMN_COUNT] = {
    [THREAD] = {.name = "thread", .kind = ECOPROF_THREAD},
    [SAMPLE_BYTES] = {.name = "sample_bytes", .kind = ECOPROF_NUMBER},
    [ALLOCS] = {.name = "allocs", .kind = ECOPROF_AMOUNT},
    [REALLOCS] = {.name = "reallocs", .kind = ECOPROF_AMOUNT},
    [FREES] = {.name = "frees", .kind = ECOPROF_AMOUNT},
    [ALLOC_BYTES] = {.name = "alloc_bytes", .kind = ECOPROF_AMOUNT},
};

/* Rounding to the nearest would count every block that weighs 1.4 as 1. So a count is rounded up
 * with the chance of its fraction, by a number that is the same at each reading of a live run. */
void zp_settle_light_cell(const zp_recording_header *header, zp_cell *cell) {
    if (cell->kind == ZP_CELL_LIGHT) cell->light.sample_at_bytes = 0; /* it is no count */
    if (cell->kind != ZP_CELL_HEAP_SAMPLE) return;
    const uint64_t key[] = {header->start_unix_ns, cell->path, cell->detail, cell->route};
    uint64_t chance = zp_hash_bytes(key, sizeof key) % (UINT64_C(1) << ZP_SAMPLE_COUNT_BITS);
    zp_heap_counters *heap = &cell->heap;
    heap->allocated.count = (heap->allocated.count + chance) >> ZP_SAMPLE_COUNT_BITS;
    heap->released.count = (heap->released.count + chance) >> ZP_SAMPLE_COUNT_BITS;
    heap->temporary = (heap->temporary + chance) >> ZP_SAMPLE_COUNT_BITS;
}

int64_t zp_mean_sample_bytes(const zp_recording *recording) {
    uint64_t bytes = 1;
    for (size_t i = 0; i < recording->cell_count; i++) {
        const zp_cell *cell = &recording->cells[i];
        if (cell->kind == ZP_CELL_LIGHT && cell->light.mean_sample_bytes > bytes)
            bytes = cell->light.mean_sample_bytes;
    }
    return (int64_t)bytes;
}

void zp_convert_light(zp_conversion *self) {
    const zp_recording *recording = self->recording;
    if (!(recording->header.flags & ZP_RECORDING_LIGHT)) return;
    ecoprof_set_fact(self->profile, "light", 1);
    if (recording->header.flags & ZP_RECORDING_NO_HEAP) return;
    ecoprof_table *table = ecoprof_add_table(self->profile, "heap_totals", columns, COLUMN_COUNT);
    int64_t sample_bytes = zp_mean_sample_bytes(recording);
    for (size_t i = 0; i < recording->cell_count; i++) {
        const zp_cell *cell = &recording->cells[i];
        if (cell->kind != ZP_CELL_LIGHT) continue;
        int64_t row[COLUMN_COUNT] = {
            [THREAD] = zp_thread_of(cell),
            [SAMPLE_BYTES] = sample_bytes,
            [ALLOCS] = (int64_t)cell->light.allocated.count,
            [REALLOCS] = (int64_t)cell->light.reallocs,
            [FREES] = (int64_t)cell->light.frees,
            [ALLOC_BYTES] = (int64_t)cell->light.allocated.bytes,
        };
        size_t added = ecoprof_sum_row(table, row);
        const uint64_t *words[] = {[ALLOCS] = &cell->light.allocated.count,
                                   [REALLOCS] = &cell->light.reallocs,
                                   [FREES] = &cell->light.frees,
                                   [ALLOC_BYTES] = &cell->light.allocated.bytes};
        for (size_t column = ALLOCS; column < COLUMN_COUNT; column++)
            zp_history_follow(self, table, added, column, row[column],
                              zp_counter_in_cell(self, cell, words[column]));
    }
}
