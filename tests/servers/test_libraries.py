"""SQLite as other systems ship it: linked with -Bsymbolic, or as a copy inside a plugin."""

from harness import build, output_of

PLUGIN = """
#include <sqlite3.h>
int counts_rows(void) {
    sqlite3 *database;
    sqlite3_stmt *statement;
    int rows = 0;
    sqlite3_open(":memory:", &database);
    sqlite3_exec(database, "create table t(a); insert into t values (1), (2)", 0, 0, 0);
    sqlite3_prepare_v2(database, "select * from t", -1, &statement, 0);
    while (sqlite3_step(statement) == SQLITE_ROW) rows++;
    sqlite3_finalize(statement);
    return sqlite3_close(database) == SQLITE_OK && sqlite3_memory_used() == 0 ? rows : -1;
}
"""

HOST = """
#include <dlfcn.h>
FRAME void uses(const char *path) {
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(plugin && ((int (*)(void))dlsym(plugin, "counts_rows"))() == 2);
}
FRAME void system_copy(void) { uses("./system.so"); }
FRAME void own_copy(void) { uses("./own.so"); }
int main(void) { system_copy(), own_copy(), system_copy(); }
"""


def test_each_plugin_keeps_its_own_copy_and_both_are_counted(folder):
    (folder / "plugin.c").write_text(PLUGIN)
    shared = ["gcc", "-shared", "-fPIC"]
    whole = ["-Wl,--whole-archive", "-l:libsqlite3.a", "-Wl,--no-whole-archive", "-lm"]
    output_of([*shared, *whole, "-Wl,-Bsymbolic", "-o", "libcopy.so"], folder)
    output_of([*shared, "plugin.c", "-lsqlite3", "-o", "system.so"], folder)
    output_of([*shared, "plugin.c", "./libcopy.so", "-o", "own.so"], folder)
    profile = build(folder, HOST).profile()
    assert [profile.total("queries", user) for user in ("system_copy", "own_copy")] == [6, 3]
