/* A binary search by start, then a walk back for as long as an earlier span may reach the address.
 */
#include "writer/base/spans.h"

#include <stdbool.h>
#include <stdlib.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

void zp_spans_add(zp_spans *spans, uint64_t low, uint64_t high, uint64_t value) {
    if (low > 1 && low < high) ZP_PUSH(spans, (zp_span){.low = low, .high = high, .value = value});
}

static void sort_by_digit(const zp_span *from, zp_span *to, size_t count, unsigned shift) {
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) next[(from[i].low >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++) next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++) to[next[(from[i].low >> shift) % DIGITS]++] = from[i];
}

/* A radix sort, since a large library has a hundred thousand symbols in no order. */
static void sort_by_bits(zp_spans *spans, uint64_t bits) {
    zp_span *spare = zp_reallocate(NULL, spans->count, sizeof *spare);
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((bits >> shift) % DIGITS == 0) continue;
        zp_span *sorted = spare;
        sort_by_digit(spans->items, sorted, spans->count, shift);
        spare = spans->items;
        spans->items = sorted;
    }
    spans->capacity = spans->count;
    free(spare);
}

void zp_spans_sort(zp_spans *spans) {
    uint64_t varying_bits = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < spans->count; i++) {
        varying_bits |= spans->items[i].low ^ spans->items[0].low;
        is_sorted &= spans->items[i - 1].low <= spans->items[i].low;
    }
    if (!is_sorted) sort_by_bits(spans, varying_bits);
    zp_spans_measure(spans);
}

void zp_spans_measure(zp_spans *spans) {
    uint64_t reach = 0;
    for (size_t i = 0; i < spans->count; i++) {
        if (spans->items[i].high > reach) reach = spans->items[i].high;
        spans->items[i].reach = reach;
    }
}

const zp_span *zp_spans_find(const zp_spans *spans, uint64_t address) {
    size_t begin = 0, end = spans->count;
    while (begin < end) {
        size_t middle = begin + (end - begin) / 2;
        if (spans->items[middle].low <= address)
            begin = middle + 1;
        else
            end = middle;
    }
    for (; end > 0 && spans->items[end - 1].reach > address; end--)
        if (spans->items[end - 1].high > address) return &spans->items[end - 1];
    return NULL;
}
