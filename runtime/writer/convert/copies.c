/* Copies. Those that were walked are on their paths already. The rest are known only by site and
 * thread, and are shared among the site's paths by weight, so that its total stays exact. */
#include "writer/convert/history.h"

enum { STACK, THREAD, ROUTE, TYPE, KIND, COPIES, CONSTRUCTOR, BYTES, ESTIMATED, COLUMN_COUNT };

static const ecoprof_column columns[COLUMN_COUNT] = {
    [STACK] = {.name = "stack", .kind = ECOPROF_STACK},
    [THREAD] = {.name = "thread", .kind = ECOPROF_THREAD},
    [ROUTE] = {.name = "route", .kind = ECOPROF_STRING},
    [TYPE] = {.name = "type", .kind = ECOPROF_STRING},
    [KIND] = {.name = "is_constructor", .kind = ECOPROF_NUMBER}, /* keeps their rows apart */
    [COPIES] = {.name = "copies", .kind = ECOPROF_AMOUNT},
    [CONSTRUCTOR] = {.name = "constructor_copies", .kind = ECOPROF_AMOUNT},
    [BYTES] = {.name = "copy_bytes", .kind = ECOPROF_AMOUNT},
    [ESTIMATED] = {.name = "estimated_copies", .kind = ECOPROF_AMOUNT},
};

/* Hands out a whole number in parts that add up to it exactly. */
typedef struct {
    uint64_t amount;
    long double weight;
} share_pool;

static uint64_t take_share(share_pool *left, long double weight) {
    if (weight <= 0) return 0;
    uint64_t share = left->amount;
    if (weight < left->weight) share = (uint64_t)(left->amount * (weight / left->weight) + 0.5L);
    left->amount -= share;
    left->weight -= weight;
    return share;
}

static bool is_unwalked(const zp_cell *cell) {
    return cell->detail & ZP_COPY_UNWALKED;
}

static uint64_t site_key(const zp_cell *cell) {
    zp_path_id site = is_unwalked(cell) ? cell->path : cell->copy.site;
    return zp_key_pair(site, (uint32_t)cell->thread << 8 | cell->kind);
}

static int compare_cells(const void *left, const void *right) {
    const zp_cell *a = *(const zp_cell *const *)left, *b = *(const zp_cell *const *)right;
    if (site_key(a) != site_key(b)) return site_key(a) < site_key(b) ? -1 : 1;
    return (a > b) - (a < b);
}

static size_t add_row(zp_conversion *self, ecoprof_table *table, const zp_cell *cell,
                      zp_tally tally, uint64_t estimated) {
    int64_t row[COLUMN_COUNT] = {
        [STACK] = zp_stack_of_path(self, cell->path),
        [THREAD] = zp_thread_of(cell),
        [ROUTE] = zp_string_of_name(self, cell->route),
        [TYPE] = zp_string_of_name(self, cell->detail % ZP_COPY_UNWALKED),
        [KIND] = cell->kind == ZP_CELL_CONSTRUCTOR_COPY,
        [COPIES] = (int64_t)tally.count,
        [CONSTRUCTOR] = cell->kind == ZP_CELL_CONSTRUCTOR_COPY ? (int64_t)tally.count : 0,
        [BYTES] = (int64_t)tally.bytes,
        [ESTIMATED] = (int64_t)estimated,
    };
    return ecoprof_sum_row(table, row);
}

/* Some of a site's unwalked copies or bytes, as they were counted or as one row got them. */
typedef struct {
    zp_portion portion;
    size_t row;
} piece;
typedef ZP_ARRAY(piece) pieces;

typedef struct {
    zp_conversion *conversion;
    ecoprof_table *table;
    size_t column; /* COPIES or BYTES */
    bool is_constructor, is_estimate;
    pieces counted, shared;
} site_past;

static const uint64_t *word_of(const site_past *past, const zp_tally *tally) {
    return past->column == BYTES ? &tally->bytes : &tally->count;
}

static void add_pieces(const site_past *past, pieces *list, const zp_cell *cell,
                       const zp_tally *tally, uint64_t amount, size_t row) {
    zp_counter counter = zp_counter_in_cell(past->conversion, cell, word_of(past, tally));
    zp_portions portions = zp_history_divide(past->conversion, counter, (int64_t)amount);
    for (size_t i = 0; i < portions.count; i++) ZP_PUSH(list, ((piece){portions.items[i], row}));
    free(portions.items);
}

static void add_gain(const site_past *past, size_t row, zp_portion portion, bool is_estimate) {
    int64_t gains[COLUMN_COUNT] = {0};
    gains[past->column] = portion.amount;
    gains[CONSTRUCTOR] = past->is_constructor ? gains[COPIES] : 0;
    gains[ESTIMATED] = is_estimate ? gains[COPIES] : 0;
    zp_history_add(past->conversion, past->table, row, portion.slice, gains);
}

static void add_past_of_row(site_past *past, const zp_cell *cell, size_t row, zp_tally tally) {
    uint64_t own = *word_of(past, &cell->copy.counted);
    pieces walked = {0};
    add_pieces(past, &walked, cell, &cell->copy.counted, own, row);
    for (size_t i = 0; i < walked.count; i++) add_gain(past, row, walked.items[i].portion, false);
    free(walked.items);
    add_pieces(past, &past->shared, cell, &cell->copy.weight, *word_of(past, &tally) - own, row);
}

static int compare_pieces(const void *left, const void *right) {
    const piece *a = left, *b = right;
    if (a->portion.slice != b->portion.slice) return a->portion.slice < b->portion.slice ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* The rows' shares are put in the order of their walks, and then fill the slices in which the site
 * counted. So the site's total is exact in each slice, as well as each row's in the run. */
static void finish_past(site_past *past) {
    pieces *lists[] = {&past->counted, &past->shared};
    for (size_t i = 0; i < ZP_COUNT_OF(lists); i++)
        if (lists[i]->count) qsort(lists[i]->items, lists[i]->count, sizeof(piece), compare_pieces);
    for (size_t i = 0, k = 0; i < past->counted.count && k < past->shared.count;) {
        zp_portion *room = &past->counted.items[i].portion, *share = &past->shared.items[k].portion;
        int64_t amount = room->amount < share->amount ? room->amount : share->amount;
        add_gain(past, past->shared.items[k].row, (zp_portion){room->slice, amount},
                 past->is_estimate);
        i += (room->amount -= amount) == 0;
        k += (share->amount -= amount) == 0;
    }
    free(past->counted.items);
    free(past->shared.items);
}

static ecoprof_id innermost_user_frame(zp_conversion *self, zp_path_id path) {
    const ecoprof *profile = self->profile;
    ecoprof_id stack = zp_stack_of_path(self, path);
    for (; stack; stack = profile->stacks.items[stack].parent) {
        ecoprof_id frame = profile->stacks.items[stack].frame;
        ecoprof_id function = profile->frames.items[frame].function;
        if (profile->functions.items[function].flags & ECOPROF_FUNCTION_USER) return frame;
    }
    return 0;
}

/* If so, the site is in a library's function, and their shares of it are estimates. */
static bool serves_several_user_lines(zp_conversion *self, const zp_cell *const *cells,
                                      size_t count) {
    ecoprof_id first = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_unwalked(cells[i])) continue;
        ecoprof_id frame = innermost_user_frame(self, cells[i]->path);
        if (first && frame != first) return true;
        first = frame;
    }
    return false;
}

static uint64_t weight_of(const zp_cell *cell) {
    return is_unwalked(cell) ? 0 : cell->copy.weight.count;
}

/* Bytes follow the copies, at each path's mean length. Copies of length 0 get a trace of weight,
 * in case they were the only ones to be walked. */
static long double byte_weight_of(const zp_cell *cell, uint64_t copies) {
    if (!copies) return 0;
    return copies *
           ((cell->copy.weight.bytes ? cell->copy.weight.bytes : 0.001L) / weight_of(cell));
}

static void add_site(zp_conversion *self, ecoprof_table *table, const zp_cell *const *cells,
                     size_t count) {
    share_pool copies = {0}, bytes = {0};
    for (size_t i = 0; i < count; i++) {
        copies.weight += weight_of(cells[i]);
        if (!is_unwalked(cells[i])) continue;
        copies.amount += cells[i]->copy.counted.count;
        bytes.amount += cells[i]->copy.counted.bytes;
    }
    share_pool trial = copies;
    for (size_t i = 0; i < count; i++)
        bytes.weight += byte_weight_of(cells[i], take_share(&trial, weight_of(cells[i])));

    bool has_paths = copies.weight > 0;
    bool is_estimate = copies.amount && serves_several_user_lines(self, cells, count);
    site_past pasts[2] = {{self, table, COPIES, cells[0]->kind == ZP_CELL_CONSTRUCTOR_COPY,
                           .is_estimate = is_estimate},
                          {self, table, .column = BYTES}};
    for (size_t i = 0; i < count; i++) {
        if (has_paths && is_unwalked(cells[i])) {
            const zp_tally *counted = &cells[i]->copy.counted;
            for (site_past *past = pasts; past < pasts + ZP_COUNT_OF(pasts); past++)
                add_pieces(past, &past->counted, cells[i], counted, *word_of(past, counted), 0);
            continue;
        }
        uint64_t share = take_share(&copies, weight_of(cells[i]));
        zp_tally tally = cells[i]->copy.counted;
        tally.count += share;
        tally.bytes += take_share(&bytes, byte_weight_of(cells[i], share));
        if (!tally.count) continue;
        size_t row = add_row(self, table, cells[i], tally, is_estimate ? share : 0);
        for (size_t k = 0; k < ZP_COUNT_OF(pasts); k++)
            add_past_of_row(&pasts[k], cells[i], row, tally);
    }
    for (size_t k = 0; k < ZP_COUNT_OF(pasts); k++) finish_past(&pasts[k]);
}

static bool has_probes(const zp_conversion *self) {
    for (size_t i = 0; i < self->modules.count; i++)
        if (self->modules.items[i].record->flags & ZP_MODULE_PROBED) return true;
    return false;
}

void zp_convert_copies(zp_conversion *self) {
    const zp_recording *recording = self->recording;
    if (!has_probes(self) || recording->header.flags & ZP_RECORDING_LIGHT) return;
    ZP_ARRAY(const zp_cell *) cells = {0};
    for (size_t i = 0; i < recording->cell_count; i++) {
        const zp_cell *cell = &recording->cells[i];
        if (cell->kind == ZP_CELL_BYTEWISE_COPY || cell->kind == ZP_CELL_CONSTRUCTOR_COPY)
            ZP_PUSH(&cells, cell);
    }
    if (cells.count) qsort((void *)cells.items, cells.count, sizeof *cells.items, compare_cells);

    ecoprof_table *table = ecoprof_add_table(self->profile, "copies", columns, COLUMN_COUNT);
    for (size_t first = 0, end = 0; first < cells.count; first = end) {
        while (end < cells.count && site_key(cells.items[end]) == site_key(cells.items[first]))
            end++;
        add_site(self, table, cells.items + first, end - first);
    }
    free((void *)cells.items);
}
