/* Percentiles, from a profile's table of latencies. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/trace/routes.h"

static void a_percentile_is_the_nearest_rank(void **state) {
    (void)state;
    static const ecoprof_column columns[] = {{.name = "route", .kind = ECOPROF_STRING},
                                             {.name = "latency_ns", .kind = ECOPROF_NUMBER},
                                             {.name = "count", .kind = ECOPROF_AMOUNT}};
    ecoprof *profile = ecoprof_create();
    ecoprof_string busy = ecoprof_add_string(profile, "GET /busy");
    ecoprof_string rare = ecoprof_add_string(profile, "GET /rare");
    ecoprof_table *table = ecoprof_add_table(profile, "latencies", columns, 3);
    const int64_t rows[][3] = {{busy, 900, 2}, {busy, 10, 60}, {busy, 20, 98},
                               {rare, 7, 2},   {busy, 10, 40}, {rare, 5, 1}};
    for (size_t i = 0; i < ZP_COUNT_OF(rows); i++) ecoprof_add_row(table, rows[i]);

    zp_route_outcomes *outcomes = zp_route_outcomes_find(profile);
    assert_int_equal(zp_percentile(&outcomes[busy].latencies_ns, 50), 10);
    assert_int_equal(zp_percentile(&outcomes[busy].latencies_ns, 51), 20);
    assert_int_equal(zp_percentile(&outcomes[busy].latencies_ns, 99), 20);
    assert_int_equal(zp_percentile(&outcomes[busy].latencies_ns, 100), 900);
    assert_int_equal(zp_percentile(&outcomes[rare].latencies_ns, 50), 7);
    zp_route_outcomes_free(profile, outcomes);
    ecoprof_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_percentile_is_the_nearest_rank)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
