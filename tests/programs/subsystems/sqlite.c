/* Only the program's own statements count, each once, however SQLite runs them and whatever it
 * runs besides.
 * routes: plugin preload
 * cflags: -lsqlite3
 * expect: total("queries", "main", "defines") == 3
 * expect: total("queries", "main", "inserts") == 100
 * expect: total("queries", "main", "scans") == 2
 * expect: total("queries", "main", "searches") == 4
 * expect: total("queries", "main", "nests") == 4 and total("queries", "on_row") == 3
 * expect: total("queries", "main", "fails") == 1
 * expect: total("queries", "main", "tabulates") == 1
 * expect: report()["subsystems"] == dict(tasks=0, jobs=0, messages=0, queries=115, requests=0)
 * expect: row("spans", "insert into t values (?, ?)")["count"] == 100
 * expect: "115 queries" in view()
 */
#include "case.h"

#include <sqlite3.h>

static sqlite3 *database;

#define RUN(sql) REQUIRE(sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK)

FRAME void defines(void) {
    RUN("create table t(a, b); create table log(a); -- no statement\n"
        "create trigger logs after insert on t begin insert into log values (1); end;;");
}

FRAME void inserts(void) {
    sqlite3_stmt *insert;
    sqlite3_prepare_v2(database, "insert into t values (?, 'text');", -1, &insert, NULL);
    TIMES(100) REQUIRE(sqlite3_step(insert) == SQLITE_DONE), sqlite3_reset(insert);
    sqlite3_finalize(insert);
}

FRAME void scans(void) {
    sqlite3_stmt *scan;
    sqlite3_prepare_v2(database, "select * from t", -1, &scan, NULL);
    TIMES(2)
        while (sqlite3_step(scan) == SQLITE_ROW) continue;
    sqlite3_finalize(scan);
}

FRAME void searches(void) {
    RUN("create virtual table words using fts5(text); insert into words values ('a b')");
    RUN("select * from words where words match 'a'");
    RUN("vacuum");
}

FRAME int on_row(void *unused, int count, char **values, char **names) {
    (void)unused, (void)count, (void)values, (void)names;
    RUN("select 1");
    return 0;
}

FRAME void nests(void) { sqlite3_exec(database, "select * from t limit 3", on_row, NULL, NULL); }

FRAME void fails(void) {
    REQUIRE(sqlite3_exec(database, "select 2; selec 3; select 4", NULL, NULL, NULL) != SQLITE_OK);
    REQUIRE(sqlite3_step(NULL) == SQLITE_MISUSE);
}

FRAME void tabulates(void) {
    char **cells;
    REQUIRE(sqlite3_get_table(database, "select * from log", &cells, NULL, NULL, NULL) ==
            SQLITE_OK);
    sqlite3_free_table(cells);
}

int main(void) {
    REQUIRE(sqlite3_open(":memory:", &database) == SQLITE_OK);
    defines(), inserts(), scans(), searches(), nests(), fails(), tabulates();
    sqlite3_close(database);
}
