/* Address ranges with a value each, sorted once and then searched. Ranges may overlap. */
#ifndef ZP_WRITER_SPANS_H
#define ZP_WRITER_SPANS_H

#include <stdint.h>

#include "writer/base/pool.h"

typedef struct {
    uint64_t low, high; /* high is the first address past the range */
    uint64_t value;
    uint64_t reach; /* the greatest `high` up to this span; set by zp_spans_sort */
} zp_span;

typedef ZP_ARRAY(zp_span) zp_spans;

/* Ignores an empty range, and one at address 0 or 1, where linkers put discarded code. */
void zp_spans_add(zp_spans *spans, uint64_t low, uint64_t high, uint64_t value);
/* By start; those with the same start stay in the order in which they were added. */
void zp_spans_sort(zp_spans *spans);
/* Sets `reach` again after the ends of sorted spans have changed. */
void zp_spans_measure(zp_spans *spans);

/* Of the spans that hold `address`, the last in sorted order; NULL if there is none. */
const zp_span *zp_spans_find(const zp_spans *spans, uint64_t address);

#endif
