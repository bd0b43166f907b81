/* The text in a report's cells: names, clauses of source lines, figures, and cutting to a width. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/source/clause.h"
#include "analysis/source/names.h"
#include "output/figures.h"
#include "terminal/text.h"

static void assert_made(char *made, const char *expected) {
    assert_string_equal(made, expected);
    free(made);
}

static void template_arguments_are_shortened(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"std::map<int, std::pair<a, b> >::at<c>", "std::map<…>::at<…>"},
        {"std::__cxx11::basic_string<char>::size[abi:cxx11]", "std::basic_string<…>::size"},
        {"std::operator<< <std::char_traits<char> >", "std::operator<< <…>"},
        {"std::operator<<<char>", "std::operator<<<…>"},
        {"std::operator<<char>", "std::operator<<…>"},
        {"box<int>::operator<", "box<…>::operator<"},
        {"box<int>::operator->", "box<…>::operator->"},
        {"box<int>::operator<=>", "box<…>::operator<=>"},
        {"call<&box::operator>>>::run", "call<…>::run"},
        {"absl::lts_20230125::f<a::json_abi_v3::b>", "absl::f<…>"},
        {"my_operator<int>", "my_operator<…>"},
        {"std::less<>::test", "std::less<>::test"},
        {"cut<off<here>", "cut<off<here>"},
    };
    for (size_t i = 0; i < ZP_COUNT_OF(cases); i++)
        assert_made(zp_name_shorten(cases[i][0], 0), cases[i][1]);
    assert_made(zp_name_shorten("a<b<c<d> > >", 1), "a<b<…> >");
}

static void only_lookalikes_get_longer(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"alone<a<b> >", "alone<a<b> >(int)", "alone<…>"},
        {"twice<int>", "twice<int>(int)", "twice<int>"},
        {"twice<box<long> >", "twice<box<long> >(int)", "twice<box<…> >"},
        {"deep<a<b<c<d<1> > > > >", NULL, "deep<a<b<c<d<1> > > > >"},
        {"deep<a<b<c<d<2> > > > >", NULL, "deep<a<b<c<d<2> > > > >"},
        {"box<a>::put", "box<a>::put(int)", "box<…>::put(int)"},
        {"box<a>::put", "box<a>::put(char)", "box<…>::put(char)"},
    };
    ecoprof *profile = ecoprof_create();
    zp_names names = {.profile = profile, .tell_overloads = true};
    for (size_t i = 0; i < ZP_COUNT_OF(cases); i++) {
        ecoprof_function function = {.name = ecoprof_add_string(profile, cases[i][0])};
        function.full_name = ecoprof_add_string(profile, cases[i][1]);
        zp_names_add(&names, ecoprof_add_function(profile, function));
    }
    zp_names_settle(&names);
    for (size_t i = 0; i < ZP_COUNT_OF(cases); i++)
        assert_string_equal(zp_names_get(&names, i + 1), cases[i][2]);
    zp_names_free(&names);
    ecoprof_free(profile);
}

static void a_column_finds_its_clause(void **state) {
    (void)state;
    /* The line, the text that the column points at, and the clause. */
    static const char *const cases[][3] = {
        {"  for (auto x : a::load()) sum += f(x);", "load", "a::load()"},
        {"  for (auto x : a::load()) sum += f(x);", ": a", "for (auto x :"},
        {"  for (auto x : a::load()) sum += f(x);", "f(x)", "sum += f(x)"},
        {"for (int i = n ? 1 : 0; i < n; i++) {", "i <", "for (int i = n ? 1 : 0; i < n; i++)"},
        {"} else if (a(\")\")) { b(';'); c(); }", "b(", "b(';')"},
        {"} else if (a(\")\")) { b(';'); c(); }", "a(", "} else if (a(\")\"))"},
        {"format(x); // if (so; on", "x", "format(x)"},
        {"n = 1'000; g(); /* why */", "g", "g()"},
        {"while (first(a,", "a,", "while (first(a,"},
        {"   b, c));", "c", "b, c))"},
        {"\t}", "}", "}"},
    };
    for (size_t i = 0; i < ZP_COUNT_OF(cases); i++) {
        const char *line = cases[i][0];
        zp_clause clause = zp_clause_at(line, strstr(line, cases[i][1]) - line + 1);
        assert_made(strndup(line + clause.start, clause.length), cases[i][2]);
    }
    assert_int_equal(zp_clause_at(" a(); b();", 0).length, strlen("a(); b()"));
    assert_int_equal(zp_clause_at(" a(); b();", 99).length, strlen("a(); b()"));
    assert_int_equal(zp_clause_at("  // nothing", 3).length, 0);
}

static void figures_round_into_the_next_unit(void **state) {
    (void)state;
    assert_string_equal(zp_count(-123456).text, "-123,456");
    assert_string_equal(zp_count(INT64_MAX).text, "9,223,372,036,854,775,807");
    assert_string_equal(zp_bytes(999).text, "999 B");
    assert_string_equal(zp_bytes(999600).text, "1.00 MB");
    assert_string_equal(zp_duration(99960000).text, "100 ms");
    assert_string_equal(zp_percent(1, 100000).text, "<0.1%");
}

static void text_is_cut_between_characters(void **state) {
    (void)state;
    assert_made(zp_text_keep_start("é日本語", 5), "é日…");
    assert_made(zp_text_keep_end("é日本語", 5), "…本語");
    assert_made(zp_text_keep_end("é日本語", 7), "é日本語");
    assert_made(zp_text_printable("\t\xc0\xaf\xe2\x80"), " ����");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(template_arguments_are_shortened),
        cmocka_unit_test(only_lookalikes_get_longer),
        cmocka_unit_test(a_column_finds_its_clause),
        cmocka_unit_test(figures_round_into_the_next_unit),
        cmocka_unit_test(text_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
