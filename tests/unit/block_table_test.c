#include "features/heap/block_table.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define ADDRESS_COUNT 5000

/* Enough addresses to grow the table, and enough removals to move entries around its end. */
static void agrees_with_an_array(void **state) {
    (void)state;
    static uint32_t expected[ADDRESS_COUNT + 1];
    zp_block_table table = {0};
    size_t count = 0;
    unsigned seed = 1;
    for (uint32_t step = 1; step <= 200000; step++) {
        uintptr_t address = 1 + (uintptr_t)rand_r(&seed) % ADDRESS_COUNT;
        bool puts = rand_r(&seed) % 5 < 3;
        zp_block found;
        if (puts)
            assert_true(zp_block_table_put(&table, address, (zp_block){step, address}, &found));
        else
            found = zp_block_table_take(&table, address);
        assert_int_equal(found.cell, expected[address]);
        assert_int_equal(found.size_bytes, found.cell ? address : 0);
        count += (size_t)puts - (expected[address] != 0);
        expected[address] = puts ? step : 0;
        assert_int_equal(table.count, count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
