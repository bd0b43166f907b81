/* How large the blocks were. The agent counts them in size classes, which end at the powers of two.
 * A class has the exact number of its blocks and their exact sum, but no single block's size. */
#ifndef ZP_ANALYSIS_MEMORY_SIZES_H
#define ZP_ANALYSIS_MEMORY_SIZES_H

#include "analysis/costs/selection.h"

/* Class N ends at 2^N bytes. The one after the last is for blocks whose size was not recorded. */
#define ZP_SIZE_CLASSES 62
#define ZP_UNKNOWN_SIZE ZP_SIZE_CLASSES

/* The values of the key `growth`. */
enum { ZP_NOT_GROWN, ZP_GROWN_FIRST, ZP_GROWN_INTO_CLASS, ZP_GROWN_WITHIN_CLASS, ZP_GROWTHS };

typedef struct {
    int64_t allocs, bytes, reallocs, temp_allocs, live_blocks, peak_bytes;
    int64_t by_growth[ZP_GROWTHS]; /* they add up to `allocs` */
} zp_size_class;

/* All zero is empty. */
typedef struct {
    zp_size_class classes[ZP_SIZE_CLASSES + 1];
    int64_t allocs, bytes;
    int64_t element_bytes; /* 0 unless it is known, and the same for all */
    size_t row_count;      /* one for each path, thread and class */
    int64_t thread;        /* of the last row */
    bool has_many_threads, is_estimate;
} zp_histogram;

/* The rows of the heap that a selection keeps, sorted into groups. */
typedef struct {
    uint32_t *firsts, *nexts; /* by group and by row: a row plus 1, or 0 */
    struct zp_size_columns *columns;
} zp_sizes;

/* NULL if the profile has sizes, and otherwise a sentence that says how to get them. */
const char *zp_sizes_lack(const ecoprof *profile);

/* The class of each row of the heap, for free(). */
uint8_t *zp_size_classes_of_rows(const ecoprof *profile);

zp_sizes zp_sizes_by(const zp_selection *selection, const zp_groups *groups);
void zp_sizes_free(zp_sizes *sizes);
void zp_histogram_add(zp_histogram *histogram, const zp_sizes *sizes, uint32_t group);

static inline int64_t zp_class_most_bytes(size_t size_class) {
    return INT64_C(1) << size_class;
}

/* Sizes between which all of some blocks lie. */
typedef struct {
    int64_t least_bytes, most_bytes;
    bool is_exact; /* blocks of both sizes exist, and neither is only the bound of a class */
} zp_size_range;

/* The class must have blocks. */
zp_size_range zp_range_of_class(const zp_histogram *histogram, size_t size_class);
/* Returns false if no block's size is known. */
bool zp_range_of_histogram(const zp_histogram *histogram, zp_size_range *range);

#endif
