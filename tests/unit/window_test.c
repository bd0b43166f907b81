/* A window holds what happened between two readings, though their ids and estimates differ. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/combine/window.h"

enum { STACK, THREAD, FIRST, SECOND, COLUMN_COUNT };

static ecoprof_table *add_table(ecoprof *profile, const char *name, const char *first,
                                const char *second) {
    const ecoprof_column columns[COLUMN_COUNT] = {{"stack", ECOPROF_STACK, NULL},
                                                  {"thread", ECOPROF_THREAD, NULL},
                                                  {first, ECOPROF_AMOUNT, NULL},
                                                  {second, ECOPROF_AMOUNT, NULL}};
    if (profile->threads.count == 1) ecoprof_add_thread(profile, (ecoprof_thread){0, 1, 1});
    return ecoprof_add_table(profile, name, columns, COLUMN_COUNT);
}

/* Each letter of `path` is a function. */
static ecoprof_id stack_of(ecoprof *profile, const char *path) {
    ecoprof_id stack = 0;
    for (; *path; path++) {
        ecoprof_function function = {.name = ecoprof_add_bytes(profile, path, 1)};
        ecoprof_frame frame = {.function = ecoprof_add_function(profile, function)};
        stack = ecoprof_add_stack(profile, stack, ecoprof_add_frame(profile, frame));
    }
    return stack;
}

static void add(ecoprof *profile, const char *path, int64_t first, int64_t second) {
    ecoprof_add_row(profile->tables.items[0],
                    (int64_t[]){stack_of(profile, path), 1, first, second});
}

static int64_t amount(ecoprof *profile, const char *path, size_t column) {
    const ecoprof_table *table = profile->tables.items[0];
    for (size_t row = 0; row < table->row_count; row++)
        if (table->columns[STACK].values[row] == stack_of(profile, path))
            return table->columns[column].values[row];
    return 0;
}

static ecoprof *reading(const char *table, const char *first, const char *second) {
    ecoprof *profile = ecoprof_create();
    add_table(profile, table, first, second);
    return profile;
}

static void counters_are_subtracted_and_levels_stay(void **state) {
    (void)state;
    ecoprof *earlier = reading("heap", "allocs", "live_bytes");
    ecoprof *later = reading("heap", "allocs", "live_bytes");
    add(earlier, "ma", 10, 100);
    add(earlier, "mb", 5, 0);
    add(later, "mc", 1, 8);
    add(later, "mb", 5, 0);
    add(later, "ma", 13, 70);
    ecoprof_set_fact(earlier, "requests", 4);
    ecoprof_set_fact(later, "requests", 9);
    zp_window_narrow(later, earlier);
    assert_int_equal(later->tables.items[0]->row_count, 2);
    assert_int_equal(amount(later, "ma", FIRST), 3);
    assert_int_equal(amount(later, "ma", SECOND), 70);
    assert_int_equal(amount(later, "mc", FIRST), 1);
    assert_int_equal(*ecoprof_find_fact(later, "requests"), 5);
    ecoprof_free(earlier);
    ecoprof_free(later);
}

static void time_goes_only_where_there_are_new_samples(void **state) {
    (void)state;
    ecoprof *earlier = reading("samples", "samples", "cpu_ns");
    ecoprof *later = reading("samples", "samples", "cpu_ns");
    add(earlier, "ma", 1000, 1000000);
    add(later, "ma", 1000, 1010000);
    add(later, "mb", 30, 30300);
    add(later, "mc", 10, 10100);
    zp_window_narrow(later, earlier);
    assert_int_equal(amount(later, "ma", SECOND), 0);
    assert_int_equal(amount(later, "mb", SECOND), 37800);
    assert_int_equal(amount(later, "mc", SECOND), 12600);
    ecoprof_free(earlier);
    ecoprof_free(later);
}

static void a_lines_copies_stay_exact_when_a_paths_share_falls(void **state) {
    (void)state;
    ecoprof *earlier = reading("copies", "copies", "copy_bytes");
    ecoprof *later = reading("copies", "copies", "copy_bytes");
    add(earlier, "ax", 100, 1000);
    add(earlier, "bx", 100, 1000);
    add(later, "ax", 90, 900);
    add(later, "bx", 160, 1600);
    add(later, "by", 7, 70);
    zp_window_narrow(later, earlier);
    assert_int_equal(amount(later, "ax", FIRST), 0);
    assert_int_equal(amount(later, "bx", FIRST), 50);
    assert_int_equal(amount(later, "by", FIRST), 7);
    ecoprof_free(earlier);
    ecoprof_free(later);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_are_subtracted_and_levels_stay),
        cmocka_unit_test(time_goes_only_where_there_are_new_samples),
        cmocka_unit_test(a_lines_copies_stay_exact_when_a_paths_share_falls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
