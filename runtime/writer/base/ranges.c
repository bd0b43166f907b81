/* Finds the range that holds an address: a binary search by start, then a walk back for as long as
 * an earlier range may reach the address. */
#include "writer/base/ranges.h"

#include <stdbool.h>
#include <stdlib.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

void zp_address_ranges_add(zp_address_ranges *ranges, uint64_t low, uint64_t high, uint64_t value) {
    if (low > 1 && low < high)
        ZP_PUSH(ranges, (zp_address_range){.low = low, .high = high, .value = value});
}

static void sort_by_digit(const zp_address_range *from, zp_address_range *to, size_t count,
                          unsigned shift) {
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) next[(from[i].low >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++) next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++) to[next[(from[i].low >> shift) % DIGITS]++] = from[i];
}

/* A radix sort, since a large library has a hundred thousand symbols in no order. */
static void sort_by_bits(zp_address_ranges *ranges, uint64_t bits) {
    zp_address_range *spare = zp_reallocate(NULL, ranges->count, sizeof *spare);
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((bits >> shift) % DIGITS == 0) continue;
        zp_address_range *sorted = spare;
        sort_by_digit(ranges->items, sorted, ranges->count, shift);
        spare = ranges->items;
        ranges->items = sorted;
    }
    ranges->capacity = ranges->count;
    free(spare);
}

void zp_address_ranges_sort(zp_address_ranges *ranges) {
    uint64_t varying_bits = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < ranges->count; i++) {
        varying_bits |= ranges->items[i].low ^ ranges->items[0].low;
        is_sorted &= ranges->items[i - 1].low <= ranges->items[i].low;
    }
    if (!is_sorted) sort_by_bits(ranges, varying_bits);
    zp_address_ranges_measure(ranges);
}

void zp_address_ranges_measure(zp_address_ranges *ranges) {
    uint64_t reach = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        if (ranges->items[i].high > reach) reach = ranges->items[i].high;
        ranges->items[i].reach = reach;
    }
}

const zp_address_range *zp_address_ranges_find(const zp_address_ranges *ranges, uint64_t address) {
    size_t begin = 0, end = ranges->count;
    while (begin < end) {
        size_t middle = begin + (end - begin) / 2;
        if (ranges->items[middle].low <= address)
            begin = middle + 1;
        else
            end = middle;
    }
    for (; end > 0 && ranges->items[end - 1].reach > address; end--)
        if (ranges->items[end - 1].high > address) return &ranges->items[end - 1];
    return NULL;
}
