#include "features/heap/weights.h"

/* Fractions have this many bits, so that the product of two fits a word. */
#define POINT 30
#define ONE (UINT64_C(1) << POINT)
#define LN_2 UINT64_C(744261118)
/* A block of this many means is missed less often than a fraction can show. */
#define CERTAIN_MEANS 21

static uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* -log2(bits / 2^64). Squaring a number from 1 to 2 doubles its logarithm, and so shows a bit. */
static uint64_t negative_log2(uint64_t bits) {
    int zeros = __builtin_clzll(bits | 1);
    uint64_t mantissa = (bits | 1) << zeros >> (63 - POINT), fraction = 0;
    for (int bit = POINT - 1; bit >= 0; bit--) {
        mantissa = mantissa * mantissa >> POINT;
        uint64_t is_two_or_more = mantissa >> (POINT + 1);
        fraction |= is_two_or_more << bit;
        mantissa >>= is_two_or_more;
    }
    return (uint64_t)(zeros + 1) * ONE - fraction;
}

uint64_t zp_draw_sample_gap(uint64_t *state, uint64_t mean_bytes) {
    unsigned __int128 gap =
        (unsigned __int128)negative_log2(next_random(state)) * LN_2 * mean_bytes;
    return (uint64_t)(gap >> 2 * POINT);
}

/* h(x) = (1 - exp(-x)) / x, which keeps its precision where x is tiny. It starts from the series at
 * a small part of x, and doubles that by h(2x) = h(x) * (1 - x * h(x) / 2). */
static uint64_t chance_per_mean(uint64_t x) {
    int halvings = 0;
    while (x >> halvings > ONE / 1024) halvings++;
    uint64_t small = x >> halvings, h = ONE - small / 2 + (small * small >> POINT) / 6;
    for (; halvings; halvings--) h = h * (ONE - ((x >> halvings) * h >> POINT) / 2) >> POINT;
    return h;
}

zp_tally zp_sample_weight(uint64_t size_bytes, uint64_t mean_bytes) {
    if (!size_bytes || size_bytes / CERTAIN_MEANS >= mean_bytes)
        return (zp_tally){1 << ZP_SAMPLE_COUNT_BITS, size_bytes};
    uint64_t x = size_bytes / mean_bytes * ONE + size_bytes % mean_bytes * ONE / mean_bytes;
    uint64_t h = chance_per_mean(x), whole = mean_bytes * ONE / h, rest = mean_bytes * ONE % h;
    uint64_t bytes = (whole << ZP_SAMPLE_COUNT_BITS) + (rest << ZP_SAMPLE_COUNT_BITS) / h;
    return (zp_tally){(bytes + size_bytes / 2) / size_bytes, whole + (2 * rest >= h)};
}
