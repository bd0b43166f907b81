/* Copies. Those that were walked are on their paths already. The rest are known only by site and
 * thread, and are shared among the site's paths by weight, so that its total stays exact. */
#include "writer/convert/steps.h"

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

static void add_row(zp_conversion *self, ecoprof_table *table, const zp_cell *cell, zp_tally tally,
                    uint64_t estimated) {
    if (!tally.count) return;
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
    ecoprof_sum_row(table, row);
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
    for (size_t i = 0; i < count; i++) {
        if (has_paths && is_unwalked(cells[i])) continue;
        uint64_t share = take_share(&copies, weight_of(cells[i]));
        zp_tally tally = cells[i]->copy.counted;
        tally.count += share;
        tally.bytes += take_share(&bytes, byte_weight_of(cells[i], share));
        add_row(self, table, cells[i], tally, is_estimate ? share : 0);
    }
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
