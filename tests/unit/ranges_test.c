/* Sorted address ranges, against a search of every range. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "containers/map.h"
#include "writer/base/ranges.h"

enum { COUNT = 500 };

static void last_to_start_and_then_last_added_wins(void **state) {
    (void)state;
    static const uint64_t varying_bits[] = {0, 0xf0, 0xf0f00, UINT64_MAX >> 1};
    for (size_t round = 0; round < ZP_COUNT_OF(varying_bits); round++) {
        zp_address_range added[COUNT];
        zp_address_ranges ranges = {0};
        for (size_t i = 0; i < COUNT; i++) {
            uint64_t low = 2 + (zp_hash_bytes(&i, sizeof i) & varying_bits[round]);
            added[i] = (zp_address_range){.low = low, .high = low + 1 + i % 40};
            zp_address_ranges_add(&ranges, low, added[i].high, i);
        }
        zp_address_ranges_sort(&ranges);
        for (size_t i = 0; i < COUNT; i++) {
            uint64_t address = added[i].high - 1;
            size_t best = i;
            for (size_t j = 0; j < COUNT; j++)
                if (added[j].low >= added[best].low && added[j].low <= address &&
                    address < added[j].high)
                    best = j;
            assert_int_equal(zp_address_ranges_find(&ranges, address)->value, best);
        }
        free(ranges.items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(last_to_start_and_then_last_added_wins)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
