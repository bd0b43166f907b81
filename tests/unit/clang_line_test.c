/* Quoting and splitting of command lines, and what the driver reads from one of clang's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "driver/clang_line.h"

static void joined_words_split_into_the_same_words(void **state) {
    (void)state;
    zp_words words = {0};
    ZP_WORDS_ADD(&words, "plain", "", "two words", "it's", "\"quoted\"", "ns::f<*>", "a\tb\n");
    char *line = zp_words_join(&words);
    zp_words again = {0};
    zp_words_add_split(&again, line);

    assert_int_equal(again.count, words.count);
    for (size_t i = 0; i < words.count; i++) assert_string_equal(again.items[i], words.items[i]);
    assert_null(again.items[again.count]);
    free(line);
    zp_strings_free(&again);
    zp_strings_free(&words);
}

static void the_job_is_read_from_the_line(void **state) {
    (void)state;
    static const struct {
        const char *text;
        bool compiles, links, is_static, is_check;
    } cases[] = {
        {"a.c", .compiles = true, .links = true},
        {"-c a.cpp -MF b.c", .compiles = true},
        {"a.o -o b.c", .links = true},
        {"-v -I include -o out", .links = false},
        {"-x c++ a.txt -x none b.o", .compiles = true, .links = true},
        {"-xassembler-with-cpp -c a.c", .compiles = false},
        {"-x c-header a.in", .compiles = true},
        {"-Xlinker -c a.o -static", .links = true, .is_static = true},
        {"a.o -static -nostdlib", .links = true},
        {"a.o -static-libgcc", .links = true},
        {"-E conftest.c", .compiles = true, .is_check = true},
        {"-c my_conftest.c", .compiles = true},
        {"-c a.c -o CMakeFiles/cmTC_1.dir/a.o", .compiles = true, .is_check = true},
    };
    for (size_t i = 0; i < ZP_COUNT_OF(cases); i++) {
        zp_words words = {0};
        zp_words_add_split(&words, cases[i].text);
        zp_clang_line line;
        ecoprof_error error;
        assert_true(zp_clang_line_read(&line, words.items, &error));
        if (line.compiles != cases[i].compiles || line.links != cases[i].links ||
            line.links_libc_statically != cases[i].is_static ||
            line.is_feature_check != cases[i].is_check)
            fail_msg("misread: %s", cases[i].text);
        assert_int_equal(line.clang_words.count, words.count);
        zp_clang_line_free(&line);
        zp_strings_free(&words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joined_words_split_into_the_same_words),
        cmocka_unit_test(the_job_is_read_from_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
