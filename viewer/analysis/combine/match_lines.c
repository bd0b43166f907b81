/* Lines whose text is unique are paired first, wherever they moved. They then show where to expect
 * the others: lines that repeat, such as braces, and at last lines that were edited. */
#include "analysis/combine/match_lines.h"

#include <stdlib.h>
#include <string.h>

#include "containers/array.h"

#define IDENTICAL 1.0
#define EDITED 0.5 /* of the longer text is still there */

typedef struct {
    const char *text; /* without indentation */
    size_t length;
    size_t counterpart; /* its index plus 1, or 0 */
} line;

typedef struct {
    line *items;
    size_t count;
} listing;

static listing list_lines(zp_line_range range) {
    size_t count = (size_t)(range.last - range.first) + 1;
    listing lines = {zp_allocate(count, sizeof(line)), count};
    for (size_t i = 0; i < count; i++) {
        const char *text = ecoprof_find_source(range.profile, range.file, range.first + i);
        text = text ? text + strspn(text, " \t") : "";
        lines.items[i] = (line){text, strlen(text), 0};
    }
    return lines;
}

static bool is_same(const line *a, const line *b) {
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

/* The share of the longer text that is in a common start and end. */
static double likeness(const line *a, const line *b) {
    size_t shorter = a->length < b->length ? a->length : b->length, start = 0, end = 0;
    size_t longer = a->length + b->length - shorter;
    while (start < shorter && a->text[start] == b->text[start]) start++;
    while (start + end < shorter && a->text[a->length - 1 - end] == b->text[b->length - 1 - end])
        end++;
    return longer ? (double)(start + end) / (double)longer : IDENTICAL;
}

static void pair(listing before, size_t i, listing after, size_t k) {
    before.items[i].counterpart = k + 1;
    after.items[k].counterpart = i + 1;
}

/* Returns the index of the only line that equals `wanted`, or the count. */
static size_t find_sole(listing lines, const line *wanted) {
    size_t found = lines.count;
    for (size_t i = 0; i < lines.count; i++) {
        if (!is_same(&lines.items[i], wanted)) continue;
        if (found != lines.count) return lines.count;
        found = i;
    }
    return found;
}

static void pair_unique(listing before, listing after) {
    for (size_t i = 0; i < before.count; i++) {
        size_t k = find_sole(after, &before.items[i]);
        if (k < after.count && find_sole(before, &before.items[i]) == i) pair(before, i, after, k);
    }
}

/* Among lines that are equally alike, the nearest to where the line was expected wins. */
static void pair_alike(listing before, listing after, double least) {
    for (size_t i = 0, expected = 0; i < before.count; i++, expected++) {
        line *old = &before.items[i];
        double best = least;
        size_t chosen = after.count, nearest = SIZE_MAX;
        for (size_t k = 0; !old->counterpart && k < after.count; k++) {
            double alike = after.items[k].counterpart ? 0 : likeness(old, &after.items[k]);
            size_t distance = k > expected ? k - expected : expected - k;
            if (alike < best || (alike == best && distance >= nearest)) continue;
            best = alike;
            chosen = k;
            nearest = distance;
        }
        if (chosen < after.count) pair(before, i, after, chosen);
        if (old->counterpart) expected = old->counterpart - 1;
    }
}

static bool is_unchanged(listing before, listing after) {
    for (size_t i = 0; before.count == after.count && i < before.count; i++)
        if (!is_same(&before.items[i], &after.items[i])) return false;
    return before.count == after.count;
}

uint32_t *zp_line_counterparts(zp_line_range before, zp_line_range after) {
    listing earlier = list_lines(before), later = list_lines(after);
    bool only_moved =
        !earlier.items[0].length || !later.items[0].length || is_unchanged(earlier, later);
    if (!only_moved) {
        pair_unique(earlier, later);
        pair_alike(earlier, later, IDENTICAL);
        pair_alike(earlier, later, EDITED);
    }
    uint32_t *lines = zp_allocate(earlier.count, sizeof *lines);
    for (size_t i = 0; i < earlier.count; i++) {
        size_t position = only_moved ? i + 1 : earlier.items[i].counterpart;
        if (position) lines[i] = after.first + position - 1;
    }
    free(earlier.items);
    free(later.items);
    return lines;
}
