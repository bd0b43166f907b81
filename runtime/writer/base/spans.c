/* A binary search by start, then a walk back for as long as an earlier span may reach the address.
 */
#include "writer/base/spans.h"

void zp_spans_add(zp_spans *spans, uint64_t low, uint64_t high, uint64_t value) {
    if (low > 1 && low < high) ZP_PUSH(spans, (zp_span){.low = low, .high = high, .value = value});
}

static int compare_spans(const void *left, const void *right) {
    const zp_span *a = left, *b = right;
    if (a->low != b->low) return a->low < b->low ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

void zp_spans_sort(zp_spans *spans) {
    if (spans->count) qsort(spans->items, spans->count, sizeof *spans->items, compare_spans);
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
