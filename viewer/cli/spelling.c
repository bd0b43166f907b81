/* Closeness is the edit distance, where swapping two neighbours is one edit. */
#include "cli/spelling.h"

#include <stdbool.h>
#include <string.h>

static size_t lesser(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    unsigned char cost[ZP_SPELLING_LIMIT][ZP_SPELLING_LIMIT];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = lesser(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = lesser(best, cost[i - 1][j - 1] + (size_t)(a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = lesser(best, cost[i - 2][j - 2] + (size_t)1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

void zp_spelling_consider(zp_spelling *spelling, const char *known) {
    size_t typed_length = strlen(spelling->typed);
    size_t known_length = strlen(known);
    if (typed_length >= ZP_SPELLING_LIMIT || known_length >= ZP_SPELLING_LIMIT) return;

    size_t distance = edit_distance(spelling->typed, typed_length, known, known_length);
    bool is_abbreviation = typed_length >= 3 && strncmp(spelling->typed, known, typed_length) == 0;
    if (!is_abbreviation && distance > (typed_length + 1) / 3) return;
    if (spelling->closest && distance >= spelling->distance) return;
    spelling->closest = known;
    spelling->distance = distance;
}
