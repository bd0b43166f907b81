#include "features/heap/weights.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void a_weight_is_the_inverse_of_the_chance(void **state) {
    (void)state;
    for (uint64_t mean = 1; mean <= ZP_LARGEST_SAMPLE_BYTES; mean *= 2) {
        for (uint64_t size = 1; size < 100 * mean; size += 1 + size / 3) {
            double inverse = -1 / expm1(-(double)size / (double)mean);
            zp_tally weight = zp_sample_weight(size, mean);
            double count = ldexp((double)weight.count, -ZP_SAMPLE_COUNT_BITS);
            assert_true(fabs(count / inverse - 1) < 1e-4);
            assert_true(fabs((double)weight.bytes - inverse * (double)size) <=
                        0.51 + 1e-4 * (double)weight.bytes);
        }
    }
}

static void gaps_are_exponential(void **state) {
    (void)state;
    const uint64_t mean = 1 << 19, draws = 400000;
    uint64_t random_state = 1, total = 0, beyond[3] = {0};
    for (uint64_t i = 0; i < draws; i++) {
        uint64_t gap = zp_draw_sample_gap(&random_state, mean);
        total += gap;
        for (size_t times = 0; times < 3; times++) beyond[times] += gap >= (times + 1) * mean;
    }
    assert_true(fabs((double)total / (double)(draws * mean) - 1) < 0.005);
    for (size_t times = 0; times < 3; times++)
        assert_true(fabs((double)beyond[times] / (double)draws - exp(-1.0 - (double)times)) <
                    0.003);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_weight_is_the_inverse_of_the_chance),
                                       cmocka_unit_test(gaps_are_exponential)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
