/* Address ranges with a value each, sorted once and then searched. Ranges may overlap. */
#ifndef ZP_WRITER_BASE_RANGES_H
#define ZP_WRITER_BASE_RANGES_H

#include <stdint.h>

#include "writer/base/pool.h"

typedef struct {
    uint64_t low, high; /* high is the first address past the range */
    uint64_t value;
    uint64_t reach; /* the greatest `high` up to this range; set by zp_address_ranges_sort */
} zp_address_range;

typedef ZP_ARRAY(zp_address_range) zp_address_ranges;

/* Ignores an empty range, and one at address 0 or 1, where linkers put discarded code. */
void zp_address_ranges_add(zp_address_ranges *ranges, uint64_t low, uint64_t high, uint64_t value);
/* By start; those with the same start stay in the order in which they were added. */
void zp_address_ranges_sort(zp_address_ranges *ranges);
/* Sets `reach` again after the ends of sorted ranges have changed. */
void zp_address_ranges_measure(zp_address_ranges *ranges);

/* Of the ranges that hold `address`, the last in sorted order; NULL if there is none. */
const zp_address_range *zp_address_ranges_find(const zp_address_ranges *ranges, uint64_t address);

#endif
