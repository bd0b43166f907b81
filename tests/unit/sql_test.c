/* What is left of SQL once its data is gone, and how many statements it has. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "features/redaction/sql.h"

static void expect(zp_sql_dialect dialect, const char *sql, const char *expected) {
    char chars[80];
    zp_text name = ZP_TEXT(chars);
    zp_sql_redact(sql, dialect, &name);
    assert_string_equal(name.chars, expected);
}

static void expect_in_both(const char *sql, const char *expected) {
    expect(ZP_SQL_SQLITE, sql, expected);
    expect(ZP_SQL_POSTGRES, sql, expected);
}

static void literals_and_comments_go(void **state) {
    (void)state;
    expect_in_both("select 'a''b', x'00ff', t1.c2 from t1;", "select ?, ?, t1.c2 from t1");
    expect_in_both("values (1, -2.5e+10, .5, 0x1F, 1_000, 3-4)", "values (?, -?, ?, ?, ?, ?-?)");
    expect_in_both(" a -- it's secret\n\t b/* 'secret */c", "a b c");
    expect_in_both("a = $1 or a = ?2 or a = :name", "a = $1 or a = ?2 or a = :name");
    expect_in_both("a IN (1, 'b)', -3) or a in (select 4)", "a IN (?) or a in (select ?)");
    expect_in_both("a = 'never closed", "a = ?");
    expect_in_both("a /* never closed", "a");
}

static void postgres_has_more_kinds_of_string(void **state) {
    (void)state;
    expect(ZP_SQL_POSTGRES, "E'a\\'b\\\\', U&'c', B'01', N'd'", "?, ?, ?, ?");
    expect(ZP_SQL_POSTGRES, "$$it's$$, $t$ $$ $u$ $t$, a$b$, $t$ open", "?, ?, a$b$, ?");
    expect(ZP_SQL_POSTGRES, "a /* b /* c */ secret */ \"It's\"[1]", "a \"It's\"[?]");
    expect(ZP_SQL_POSTGRES, "a = 'b\\' secret', 'secret'", "a = ? ...");
    expect(ZP_SQL_POSTGRES, "a = 'c:\\b' and d", "a = ? and d");
}

static void sqlite_has_more_kinds_of_name(void **state) {
    (void)state;
    expect(ZP_SQL_SQLITE, "[it's] = 'a\\' and `it's` = 'b'", "[it's] = ? and `it's` = ?");
    expect(ZP_SQL_SQLITE, "from \"t\" where \"t\".\"a\" = \"secret\"",
           "from \"t\" where \"t\".\"a\" = ?");
    expect(ZP_SQL_SQLITE, "PRAGMA main.rekey = secret; pragma foreign_keys=on",
           "PRAGMA main.rekey = ?; pragma foreign_keys=on");
    expect(ZP_SQL_SQLITE, "/* /* */ 'a */ secret'", "?");
}

static void bare_words_that_may_be_values_go(void **state) {
    (void)state;
    expect(ZP_SQL_SQLITE, "select a is distinct from \"secret\" from \"t\"",
           "select a is distinct from ? from \"t\"");
    expect(ZP_SQL_SQLITE, "attach database secret as db key secret; select a",
           "attach database ? as ? key ?; select a");
    expect(ZP_SQL_SQLITE, "explain attach [secret] as `b` key off", "explain attach ? as ? key ?");
    expect(ZP_SQL_SQLITE, "vacuum main into \"secret\"", "vacuum main into ?");
    expect(ZP_SQL_SQLITE, "pragma cipher_salt(secret); pragma journal_mode = WAL",
           "pragma cipher_salt(?); pragma journal_mode = WAL");
    expect(ZP_SQL_SQLITE, "create table t(a default secret, b default null)",
           "create table t(a default ?, b default null)");
    expect(ZP_SQL_SQLITE, "create virtual table t using m(secret)",
           "create virtual table t using m(?)");
    expect(ZP_SQL_SQLITE, "create trigger g begin select raise(fail, secret), a; end",
           "create trigger g begin select raise(?, ?), a; end");
    expect(ZP_SQL_POSTGRES, "set app.token to \"secret\"; update t set a = b",
           "set app.token to ?; update t set a = b");
    expect(ZP_SQL_POSTGRES, "alter role r set a.b = secret", "alter role r set a.b = ?");
    expect(ZP_SQL_POSTGRES, "create user u password \"secret\"", "create user u password ?");
    expect(ZP_SQL_POSTGRES, "create table t (password text) with (a = secret)",
           "create table t (password text) with (? = ?)");
}

static void a_long_query_is_cut_between_tokens(void **state) {
    (void)state;
    expect_in_both("select first_column, second_column, third_column, fourth_column, fifth_column",
                   "select first_column, second_column, third_column, fourth_column, ...");
}

static uint32_t count(const char *sql) {
    char chars[16];
    zp_text name = ZP_TEXT(chars);
    return zp_sql_redact(sql, ZP_SQL_POSTGRES, &name);
}

static void statements_are_counted(void **state) {
    (void)state;
    assert_int_equal(count("created beginning; ending"), 2);
    assert_int_equal(count(" ; -- a;\n"), 0);
    assert_int_equal(count("begin; select ';', $$;$$;; commit"), 3);
    assert_int_equal(count("create rule r as on insert to t do (a; b); c"), 2);
    assert_int_equal(count("create trigger g after insert on t begin a; b; end; c;"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literals_and_comments_go),
        cmocka_unit_test(postgres_has_more_kinds_of_string),
        cmocka_unit_test(sqlite_has_more_kinds_of_name),
        cmocka_unit_test(bare_words_that_may_be_values_go),
        cmocka_unit_test(a_long_query_is_cut_between_tokens),
        cmocka_unit_test(statements_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
