/* Sums the rows of the heap by their key `up_to_bytes`. */
#include "analysis/memory/sizes.h"

#include <stdlib.h>

#include "containers/array.h"

/* Each is NULL if the table lacks it. */
struct zp_size_columns {
    const int64_t *threads, *bounds, *growths, *element_bytes, *sample_bytes;
    const int64_t *allocs, *bytes, *reallocs, *temp_allocs, *live_blocks, *peak_bytes;
};

static const int64_t *bounds_of(const ecoprof *profile) {
    return ecoprof_find_column(ecoprof_find_table(profile, "heap"), "up_to_bytes", ECOPROF_NUMBER);
}

const char *zp_sizes_lack(const ecoprof *profile) {
    if (!zp_metric_is_recorded(profile, ZP_METRIC_ALLOCS))
        return "this profile has no allocations; " ZP_NEEDS_HEAP;
    if (bounds_of(profile)) return NULL;
    return "this profile is from a zprof that recorded no sizes; run the program again with this "
           "version";
}

static int64_t value_at(const int64_t *column, size_t row) {
    return column ? column[row] : 0;
}

static size_t class_ending_at(int64_t bytes) {
    if (bytes <= 0 || bytes & (bytes - 1)) return ZP_UNKNOWN_SIZE;
    return (size_t)__builtin_ctzll((uint64_t)bytes);
}

uint8_t *zp_size_classes_of_rows(const ecoprof *profile) {
    const int64_t *bounds = bounds_of(profile);
    size_t count = zp_metric_rows_in(profile, ZP_METRIC_ALLOCS).row_count;
    uint8_t *classes = zp_allocate(count, sizeof *classes);
    for (size_t row = 0; row < count; row++) classes[row] = class_ending_at(value_at(bounds, row));
    return classes;
}

zp_sizes zp_sizes_by(const zp_selection *selection, const zp_groups *groups) {
    zp_metric_rows rows = zp_selection_rows(selection, ZP_METRIC_ALLOCS);
    zp_sizes sizes = {zp_allocate(groups->count, sizeof *sizes.firsts),
                      zp_allocate(rows.row_count, sizeof *sizes.nexts),
                      zp_allocate(1, sizeof *sizes.columns)};
    *sizes.columns = (struct zp_size_columns){
        .threads = rows.threads,
        .bounds = bounds_of(selection->profile),
        .growths = ecoprof_find_column(rows.table, "growth", ECOPROF_NUMBER),
        .element_bytes = ecoprof_find_column(rows.table, "element_bytes", ECOPROF_NUMBER),
        .sample_bytes = ecoprof_find_column(rows.table, "sample_bytes", ECOPROF_NUMBER),
        .allocs = rows.amounts,
        .bytes = ecoprof_find_column(rows.table, "alloc_bytes", ECOPROF_AMOUNT),
        .reallocs = ecoprof_find_column(rows.table, "reallocs", ECOPROF_AMOUNT),
        .temp_allocs = ecoprof_find_column(rows.table, "temp_allocs", ECOPROF_AMOUNT),
        .live_blocks = ecoprof_find_column(rows.table, "live_blocks", ECOPROF_AMOUNT),
        .peak_bytes = ecoprof_find_column(rows.table, "peak_bytes", ECOPROF_AMOUNT),
    };
    for (size_t row = 0; row < rows.row_count; row++) {
        if (rows.amounts[row] <= 0 || !zp_selection_keeps(selection, &rows, row)) continue;
        uint32_t *first = &sizes.firsts[groups->of_stack[rows.stacks[row]]];
        sizes.nexts[row] = *first;
        *first = row + 1;
    }
    return sizes;
}

void zp_sizes_free(zp_sizes *sizes) {
    free(sizes->firsts);
    free(sizes->nexts);
    free(sizes->columns);
}

static void add_row(zp_histogram *histogram, const struct zp_size_columns *columns, size_t row) {
    zp_size_class *sums = &histogram->classes[class_ending_at(value_at(columns->bounds, row))];
    uint64_t growth = (uint64_t)value_at(columns->growths, row);
    int64_t allocs = columns->allocs[row], bytes = value_at(columns->bytes, row);
    sums->allocs += allocs;
    sums->bytes += bytes;
    sums->reallocs += value_at(columns->reallocs, row);
    sums->temp_allocs += value_at(columns->temp_allocs, row);
    sums->live_blocks += value_at(columns->live_blocks, row);
    sums->peak_bytes += value_at(columns->peak_bytes, row);
    sums->by_growth[growth < ZP_GROWTHS ? growth : ZP_NOT_GROWN] += allocs;

    histogram->allocs += allocs;
    histogram->bytes += bytes;
    histogram->is_estimate |= value_at(columns->sample_bytes, row) > 0;
    int64_t thread = value_at(columns->threads, row);
    histogram->has_many_threads |= histogram->row_count && thread != histogram->thread;
    histogram->thread = thread;
    int64_t element_bytes = value_at(columns->element_bytes, row);
    bool agrees = !histogram->row_count++ || histogram->element_bytes == element_bytes;
    histogram->element_bytes = agrees && element_bytes > 0 ? element_bytes : 0;
}

void zp_histogram_add(zp_histogram *histogram, const zp_sizes *sizes, uint32_t group) {
    for (uint32_t next = sizes->firsts[group]; next; next = sizes->nexts[next - 1])
        add_row(histogram, sizes->columns, next - 1);
}

/* If the mean is at a bound of the class, every block is. */
zp_size_range zp_range_of_class(const zp_histogram *histogram, size_t size_class) {
    const zp_size_class *sums = &histogram->classes[size_class];
    int64_t most_bytes = zp_class_most_bytes(size_class);
    int64_t least_bytes = size_class ? most_bytes / 2 + 1 : 0, mean = sums->bytes / sums->allocs;
    bool is_one_size = !histogram->is_estimate && sums->bytes % sums->allocs == 0 &&
                       (sums->allocs == 1 || mean == least_bytes || mean == most_bytes);
    return is_one_size ? (zp_size_range){mean, mean, true}
                       : (zp_size_range){least_bytes, most_bytes, false};
}

bool zp_range_of_histogram(const zp_histogram *histogram, zp_size_range *range) {
    size_t first = 0, last = ZP_SIZE_CLASSES - 1;
    while (first < ZP_SIZE_CLASSES && !histogram->classes[first].allocs) first++;
    if (first == ZP_SIZE_CLASSES) return false;
    while (!histogram->classes[last].allocs) last--;
    zp_size_range low = zp_range_of_class(histogram, first);
    zp_size_range high = zp_range_of_class(histogram, last);
    *range = (zp_size_range){low.least_bytes, high.most_bytes, low.is_exact && high.is_exact};
    return true;
}
