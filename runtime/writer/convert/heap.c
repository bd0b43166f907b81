/* Allocations. A block may be released in another thread's cell, so what is live is known only for
 * all the cells of a key together. That balance is then handed back to the threads that allocated,
 * which keeps allocs = reallocs + frees + live_blocks even in a copy of a running program. */
#include "abi/allocators.h"
#include "writer/convert/history.h"
#include "writer/types/types.h"

static_assert(ZP_ALLOCATOR_COUNT <= ZP_HEAP_ARENA - ZP_SIZE_CLASS_COUNT,
              "arenas have the ids above");

enum {
    STACK,
    THREAD,
    ROUTE,
    TYPE,
    WRAPPER_FRAMES,
    ELEMENT_BYTES,
    UP_TO_BYTES,
    GROWTH,
    ALLOCS,
    REALLOCS,
    FREES,
    ALLOC_BYTES,
    TEMP_ALLOCS,
    LIVE_BLOCKS,
    LIVE_BYTES,
    PEAK_BYTES,
    SAMPLE_BYTES, /* last, since only light mode has it */
    COLUMN_COUNT
};

static const ecoprof_column columns[COLUMN_COUNT] = {
    [STACK] = {.name = "stack", .kind = ECOPROF_STACK},
    [THREAD] = {.name = "thread", .kind = ECOPROF_THREAD},
    [ROUTE] = {.name = "route", .kind = ECOPROF_STRING},
    [TYPE] = {.name = "type", .kind = ECOPROF_STRING},
    [WRAPPER_FRAMES] = {.name = "wrapper_frames", .kind = ECOPROF_NUMBER},
    [ELEMENT_BYTES] = {.name = "element_bytes", .kind = ECOPROF_NUMBER},
    [UP_TO_BYTES] = {.name = "up_to_bytes", .kind = ECOPROF_NUMBER},
    [GROWTH] = {.name = "growth", .kind = ECOPROF_NUMBER},
    [ALLOCS] = {.name = "allocs", .kind = ECOPROF_AMOUNT},
    [REALLOCS] = {.name = "reallocs", .kind = ECOPROF_AMOUNT},
    [FREES] = {.name = "frees", .kind = ECOPROF_AMOUNT},
    [ALLOC_BYTES] = {.name = "alloc_bytes", .kind = ECOPROF_AMOUNT},
    [TEMP_ALLOCS] = {.name = "temp_allocs", .kind = ECOPROF_AMOUNT},
    [LIVE_BLOCKS] = {.name = "live_blocks", .kind = ECOPROF_AMOUNT},
    [LIVE_BYTES] = {.name = "live_bytes", .kind = ECOPROF_AMOUNT},
    [PEAK_BYTES] = {.name = "peak_bytes", .kind = ECOPROF_AMOUNT},
    [SAMPLE_BYTES] = {.name = "sample_bytes", .kind = ECOPROF_NUMBER},
};

typedef struct {
    int64_t live_blocks, live_bytes, peak_bytes;
} balance;

typedef struct {
    zp_conversion *conversion;
    ecoprof_table *table;
    ecoprof_id leaves[ZP_ALLOCATOR_COUNT];
    zp_map type_strings; /* by the address of the name */
    int64_t live_bytes;
    int64_t sample_bytes; /* 0 for the cells that count every block */
    int64_t excess_frees; /* releases counted as frees that were really reallocations */
} heap_builder;

static int compare_keys(const zp_cell *a, const zp_cell *b) {
    if (a->path != b->path) return a->path < b->path ? -1 : 1;
    int details = (a->detail & ~ZP_HEAP_LENT) - (b->detail & ~ZP_HEAP_LENT);
    if (details) return details;
    return a->route - b->route;
}

static int compare_cells(const void *left, const void *right) {
    const zp_cell *a = *(const zp_cell *const *)left, *b = *(const zp_cell *const *)right;
    int order = compare_keys(a, b);
    return order ? order : (a > b) - (a < b);
}

static balance balance_of(const zp_cell *cell, uint32_t peak_epoch) {
    const zp_heap_counters *heap = &cell->heap;
    int64_t bytes = (int64_t)(heap->allocated.bytes - heap->released.bytes);
    int64_t peak_bytes = cell->peak_epoch >= peak_epoch ? heap->bytes_at_peak : bytes;
    if (cell->detail & ZP_HEAP_LENT) return (balance){0, -bytes, -peak_bytes};
    return (balance){(int64_t)(heap->allocated.count - heap->released.count), bytes, peak_bytes};
}

/* Takes as much as `wanted` from what is `left`. Either may be negative, and then counts as 0. */
static int64_t take(int64_t *left, int64_t wanted) {
    int64_t taken = wanted < *left ? wanted : *left;
    if (taken < 0) return 0;
    *left -= taken;
    return taken;
}

static ecoprof_id stack_of(heap_builder *self, const zp_cell *cell) {
#define ALLOCATOR_NAME(id, symbol, shape, name) name,
    static const char *const names[] = {ZP_ALLOCATORS(ALLOCATOR_NAME)};
    ecoprof_id caller = zp_stack_of_path(self->conversion, cell->path);
    unsigned allocator = zp_allocator_in(cell->detail);
    if (allocator >= ZP_ALLOCATOR_COUNT) return caller;
    if (!self->leaves[allocator])
        self->leaves[allocator] =
            zp_frame_named(self->conversion, names[allocator], ECOPROF_FUNCTION_ALLOCATOR);
    return ecoprof_add_stack(self->conversion->profile, caller, self->leaves[allocator]);
}

static void set_type(heap_builder *self, const zp_cell *cell, int64_t *row) {
    if (zp_detail_is_arena(cell->detail)) {
        row[TYPE] = zp_string_of_name(self->conversion, cell->detail >> ZP_HEAP_TYPE_SHIFT);
        return;
    }
    zp_block_type type = zp_type_of_path(self->conversion, cell->path);
    uint32_t *string = zp_map_at(&self->type_strings, (uintptr_t)type.name);
    if (!*string) *string = ecoprof_add_string(self->conversion->profile, type.name);
    row[TYPE] = *string;
    row[ELEMENT_BYTES] = (int64_t)type.element_bytes;
    row[WRAPPER_FRAMES] = 1 + type.wrapper_frames; /* the allocator's own frame is the first */
}

/* Empty blocks join those of one byte, since 0 stands for unknown sizes. */
static int64_t bound_of_class(uint32_t size_class) {
    if (size_class == zp_size_class(0)) return 1;
    return size_class ? INT64_C(1) << (size_class - 1) : 0;
}

static size_t add_row(heap_builder *self, const zp_cell *cell, int64_t *row) {
    row[THREAD] = zp_thread_of(cell);
    row[UP_TO_BYTES] = bound_of_class(zp_size_class_in(cell->detail));
    row[GROWTH] = zp_growth_in(cell->detail);
    row[SAMPLE_BYTES] = self->sample_bytes;
    row[STACK] = stack_of(self, cell);
    row[ROUTE] = zp_string_of_name(self->conversion, cell->route);
    set_type(self, cell, row);
    return ecoprof_sum_row(self->table, row);
}

static void describe_gain(const zp_cell *cell, const zp_heap_counters *gain, int64_t *row) {
    int64_t sign = cell->detail & ZP_HEAP_LENT ? -1 : 1;
    row[LIVE_BYTES] = sign * zp_live_bytes_of(gain);
    row[PEAK_BYTES] = sign * gain->bytes_at_peak;
    if (sign < 0) return;
    row[ALLOCS] = (int64_t)gain->allocated.count;
    row[ALLOC_BYTES] = (int64_t)gain->allocated.bytes;
    row[TEMP_ALLOCS] = (int64_t)gain->temporary;
    row[LIVE_BLOCKS] = (int64_t)(gain->allocated.count - gain->released.count);
    row[REALLOCS] = cell->detail & ZP_HEAP_RESIZED ? row[ALLOCS] : 0;
    /* Below 0 where blocks were resized: that takes back the frees of their first path. */
    row[FREES] = (int64_t)gain->released.count - row[REALLOCS];
}

/* Light mode's counts are rounded, so its gains are the steps between rounded sums. */
static void round_gain(const heap_builder *self, zp_cell *sum, zp_heap_counters *gain) {
    const zp_recording_header *header = &self->conversion->recording->header;
    zp_cell before = *sum;
    sum->heap.allocated.count += gain->allocated.count;
    sum->heap.released.count += gain->released.count;
    sum->heap.temporary += gain->temporary;
    zp_cell after = *sum;
    zp_settle_light_cell(header, &before);
    zp_settle_light_cell(header, &after);
    gain->allocated.count = after.heap.allocated.count - before.heap.allocated.count;
    gain->released.count = after.heap.released.count - before.heap.released.count;
    gain->temporary = after.heap.temporary - before.heap.temporary;
}

/* `row` is SIZE_MAX if the cell has none yet, as one that only released another thread's blocks. */
static void add_past(heap_builder *self, const zp_cell *cell, size_t row) {
    zp_conversion *conversion = self->conversion;
    zp_cell sum = *cell;
    sum.heap = (zp_heap_counters){0};
    for (zp_past past = zp_past_of(&conversion->history, zp_offset_of_counters(conversion, cell));
         zp_past_next(&past);) {
        if (row == SIZE_MAX) row = add_row(self, cell, (int64_t[COLUMN_COUNT]){0});
        if (self->sample_bytes) round_gain(self, &sum, &past.change.heap);
        int64_t gains[COLUMN_COUNT] = {0};
        describe_gain(cell, &past.change.heap, gains);
        zp_history_add(conversion, self->table, row, past.slice, gains);
    }
}

/* Returns its row, or SIZE_MAX. */
static size_t add_cell(heap_builder *self, const zp_cell *cell, balance own, balance *left) {
    if (cell->detail & ZP_HEAP_LENT) return SIZE_MAX;
    const zp_heap_counters *heap = &cell->heap;
    int64_t row[COLUMN_COUNT] = {
        [ALLOCS] = (int64_t)heap->allocated.count,
        [REALLOCS] = cell->detail & ZP_HEAP_RESIZED ? (int64_t)heap->allocated.count : 0,
        [ALLOC_BYTES] = (int64_t)heap->allocated.bytes,
        [TEMP_ALLOCS] = (int64_t)heap->temporary,
        [LIVE_BLOCKS] = take(&left->live_blocks, own.live_blocks),
        [LIVE_BYTES] = take(&left->live_bytes, own.live_bytes),
        [PEAK_BYTES] = take(&left->peak_bytes, own.peak_bytes),
    };
    /* Each thread's count of sampled blocks was rounded by itself. */
    if (self->sample_bytes && !row[LIVE_BYTES]) row[LIVE_BLOCKS] = 0;
    if (!row[ALLOCS] && !row[TEMP_ALLOCS]) return SIZE_MAX;
    /* A block that was resized and then freed is a free of the path that first allocated it. */
    if (row[REALLOCS])
        self->excess_frees += row[LIVE_BLOCKS];
    else
        row[FREES] = row[ALLOCS] - row[LIVE_BLOCKS];
    self->live_bytes += row[LIVE_BYTES];
    return add_row(self, cell, row);
}

static void add_key(heap_builder *self, const zp_cell *const *cells, size_t count) {
    uint32_t peak_epoch = self->conversion->recording->header.peak_epoch;
    balance left = {0};
    for (size_t i = 0; i < count; i++) {
        balance own = balance_of(cells[i], peak_epoch);
        left.live_blocks += own.live_blocks;
        left.live_bytes += own.live_bytes;
        left.peak_bytes += own.peak_bytes;
    }
    for (size_t i = 0; i < count; i++)
        add_past(self, cells[i], add_cell(self, cells[i], balance_of(cells[i], peak_epoch), &left));
}

/* The recording does not say where a resized block that is still live began. So the total of frees
 * is exact, but the rows that give them back are arbitrary. */
static void return_excess_frees(heap_builder *self, size_t first_row) {
    int64_t *frees = self->table->columns[FREES].values;
    for (size_t i = first_row; i < self->table->row_count; i++)
        frees[i] -= take(&self->excess_frees, frees[i]);
    self->excess_frees = 0;
}

static void add_cells(heap_builder *self, zp_cell_kind kind) {
    const zp_recording *recording = self->conversion->recording;
    ZP_ARRAY(const zp_cell *) cells = {0};
    for (size_t i = 0; i < recording->cell_count; i++)
        if (recording->cells[i].kind == kind) ZP_PUSH(&cells, &recording->cells[i]);
    if (cells.count) qsort((void *)cells.items, cells.count, sizeof *cells.items, compare_cells);

    size_t first_row = self->table->row_count;
    for (size_t first = 0, end = 0; first < cells.count; first = end) {
        while (end < cells.count && compare_keys(cells.items[first], cells.items[end]) == 0) end++;
        add_key(self, cells.items + first, end - first);
    }
    free((void *)cells.items);
    return_excess_frees(self, first_row);
}

void zp_convert_heap(zp_conversion *self) {
    const zp_recording *recording = self->recording;
    if (recording->header.flags & ZP_RECORDING_NO_HEAP) return;
    bool is_light = recording->header.flags & ZP_RECORDING_LIGHT;
    heap_builder builder = {self,
                            .table = ecoprof_add_table(self->profile, "heap", columns,
                                                       is_light ? COLUMN_COUNT : SAMPLE_BYTES)};
    add_cells(&builder, ZP_CELL_HEAP);
    if (is_light) {
        builder.sample_bytes = zp_mean_sample_bytes(recording);
        add_cells(&builder, ZP_CELL_HEAP_SAMPLE);
    }
    zp_map_free(&builder.type_strings);

    /* The agent raises its peak in batches, so the last few blocks may be above it. */
    int64_t peak_bytes = (int64_t)recording->header.peak_bytes;
    ecoprof_set_fact(self->profile, "peak_bytes",
                     peak_bytes > builder.live_bytes ? peak_bytes : builder.live_bytes);
}
