/* Random profiles survive the file unchanged, and no cut or changed file passes for a whole one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ecoprof.h>
#include <stdlib.h>
#include <string.h>

#include "containers/array.h"

#define SEEDS 40
#define SEVERAL_CHUNKS 40000

static uint32_t below(unsigned *seed, size_t limit) {
    return (uint32_t)(rand_r(seed) % limit);
}

static ecoprof_string random_string(ecoprof *profile, unsigned *seed) {
    char text[40];
    size_t length = below(seed, sizeof text);
    for (size_t i = 0; i < length; i++) text[i] = (char)(1 + below(seed, 255));
    return ecoprof_add_bytes(profile, text, length);
}

static void add_random_code(ecoprof *profile, unsigned *seed) {
    ecoprof_string name = random_string(profile, seed), file = random_string(profile, seed);
    uint32_t line = UINT32_MAX - below(seed, 1000);
    ecoprof_id module = ecoprof_add_module(profile, (ecoprof_module){file, name});
    ecoprof_id function = ecoprof_add_function(
        profile, (ecoprof_function){name, file, name, file, line, module, below(seed, 8)});
    ecoprof_id frame = ecoprof_add_frame(
        profile, (ecoprof_frame){function, file, line, below(seed, 99), 1, 0x1a40});
    ecoprof_add_stack(profile, below(seed, profile->stacks.count), frame);
    ecoprof_add_thread(profile, (ecoprof_thread){name, line, below(seed, 9)});
    ecoprof_add_source_line(profile, (ecoprof_source_line){file, line, name});
    if (below(seed, 50) == 0) ecoprof_add_warning(profile, "%u", line);
}

static ecoprof *random_profile(unsigned seed, size_t size) {
    static const ecoprof_column columns[] = {{"stack", ECOPROF_STACK, NULL},
                                             {"number", ECOPROF_NUMBER, NULL},
                                             {"amount", ECOPROF_AMOUNT, NULL}};
    ecoprof *profile = ecoprof_create();
    profile->run.program = random_string(profile, &seed);
    profile->run.pid = below(&seed, 1 << 22);
    profile->run.clock = below(&seed, 3);
    profile->run.ending = below(&seed, 6);
    profile->run.ending_code = (int32_t)below(&seed, 9) - 4;
    profile->run.complete = below(&seed, 2);
    profile->run.period_ns = below(&seed, 1000);
    profile->run.start_unix_ns = UINT64_MAX - below(&seed, 1000);
    profile->run.wall_ns = below(&seed, 1000);
    profile->run.cpu_ns = below(&seed, 1000);
    ecoprof_set_fact(profile, "answer", -(int64_t)size);
    ecoprof_add_table(profile, "recorded but empty", columns, ZP_COUNT_OF(columns));
    ecoprof_table *table = ecoprof_add_table(profile, "table", columns, ZP_COUNT_OF(columns));
    for (size_t i = 0; i < size; i++) {
        add_random_code(profile, &seed);
        ecoprof_add_row(table, (int64_t[]){below(&seed, profile->stacks.count),
                                           i % 2 ? INT64_MIN : INT64_MAX,
                                           (int64_t)below(&seed, RAND_MAX) - RAND_MAX / 2});
    }
    return profile;
}

#define ASSERT_SAME_LIST(list)                                                                     \
    assert_int_equal(a->list.count, b->list.count);                                                \
    assert_memory_equal(a->list.items, b->list.items, a->list.count * sizeof *a->list.items)

static void assert_same_table(const ecoprof_table *a, const ecoprof_table *b) {
    assert_non_null(b);
    assert_int_equal(a->row_count, b->row_count);
    assert_int_equal(a->column_count, b->column_count);
    for (const ecoprof_column *c = a->columns; c < a->columns + a->column_count; c++) {
        const int64_t *values = ecoprof_find_column(b, c->name, c->kind);
        assert_non_null(values);
        assert_memory_equal(c->values, values, a->row_count * sizeof *values);
    }
}

static void assert_same(const ecoprof *a, const ecoprof *b) {
    assert_true(a->run.program == b->run.program && a->run.pid == b->run.pid &&
                a->run.clock == b->run.clock && a->run.ending == b->run.ending &&
                a->run.ending_code == b->run.ending_code && a->run.complete == b->run.complete &&
                a->run.period_ns == b->run.period_ns && a->run.wall_ns == b->run.wall_ns &&
                a->run.start_unix_ns == b->run.start_unix_ns && a->run.cpu_ns == b->run.cpu_ns);
    assert_int_equal(a->strings.count, b->strings.count);
    for (ecoprof_string id = 0; id < a->strings.count; id++)
        assert_string_equal(ecoprof_text(a, id), ecoprof_text(b, id));
    ASSERT_SAME_LIST(modules);
    ASSERT_SAME_LIST(functions);
    ASSERT_SAME_LIST(frames);
    ASSERT_SAME_LIST(stacks);
    ASSERT_SAME_LIST(threads);
    ASSERT_SAME_LIST(source_lines);
    ASSERT_SAME_LIST(warnings);
    assert_int_equal(*ecoprof_find_fact(a, "answer"), *ecoprof_find_fact(b, "answer"));
    assert_int_equal(a->tables.count, b->tables.count);
    for (size_t i = 0; i < a->tables.count; i++)
        assert_same_table(a->tables.items[i], ecoprof_find_table(b, a->tables.items[i]->name));
}

static ecoprof *through_a_file(const ecoprof *profile) {
    size_t size;
    void *bytes = ecoprof_encode(profile, &size);
    ecoprof_error error;
    ecoprof *read = ecoprof_decode(bytes, size, "file", &error);
    free(bytes);
    if (!read) fail_msg("%s", error.message);
    return read;
}

static void random_profiles_round_trip(void **state) {
    (void)state;
    for (unsigned seed = 0; seed <= SEEDS; seed++) {
        ecoprof *written = random_profile(seed, seed == SEEDS ? SEVERAL_CHUNKS : seed * seed);
        ecoprof *read = through_a_file(written);
        assert_same(written, read);
        ecoprof_free(written);
        ecoprof_free(read);
    }
}

static void every_cut_and_every_flipped_bit_is_refused(void **state) {
    (void)state;
    ecoprof *profile = random_profile(1, 5);
    size_t size;
    uint8_t *bytes = ecoprof_encode(profile, &size);
    ecoprof_error error;
    for (size_t at = 0; at < size; at++) {
        assert_null(ecoprof_decode(bytes, at, "file", &error));
        assert_int_equal(error.status, at ? ECOPROF_CUT : ECOPROF_EMPTY);
        for (int bit = 0; bit < 8; bit++) {
            bytes[at] ^= 1 << bit;
            assert_null(ecoprof_decode(bytes, size, "file", &error));
            bytes[at] ^= 1 << bit;
        }
    }
    free(bytes);
    ecoprof_free(profile);
}

static void a_profile_that_was_read_goes_on_interning(void **state) {
    (void)state;
    ecoprof *written = random_profile(2, 100), *read = through_a_file(written);
    ecoprof_function function = written->functions.items[50];
    assert_int_equal(ecoprof_add_function(read, function), 50);
    function.line--;
    assert_int_equal(ecoprof_add_function(read, function), written->functions.count);
    assert_int_equal(ecoprof_add_string(read, ecoprof_text(written, 7)), 7);
    ecoprof_source_line line = written->source_lines.items[9];
    assert_string_equal(ecoprof_find_source(read, line.file, line.line),
                        ecoprof_text(written, line.text));
    assert_null(ecoprof_find_source(read, line.file, 1));
    ecoprof_free(written);
    ecoprof_free(read);
}

static void rows_with_one_key_are_summed(void **state) {
    (void)state;
    static const ecoprof_column columns[] = {{"amount", ECOPROF_AMOUNT, NULL},
                                             {"key", ECOPROF_NUMBER, NULL}};
    ecoprof *profile = ecoprof_create();
    ecoprof_table *table = ecoprof_add_table(profile, "table", columns, 2);
    for (int64_t i = 0; i < 3000; i++) ecoprof_sum_row(table, (int64_t[]){i, i % 1000});
    assert_int_equal(table->row_count, 1000);
    assert_int_equal(ecoprof_find_column(table, "amount", ECOPROF_AMOUNT)[7], 7 + 1007 + 2007);
    assert_null(ecoprof_find_column(table, "amount", ECOPROF_STACK));
    ecoprof_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_profiles_round_trip),
        cmocka_unit_test(every_cut_and_every_flipped_bit_is_refused),
        cmocka_unit_test(a_profile_that_was_read_goes_on_interning),
        cmocka_unit_test(rows_with_one_key_are_summed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
