/* A hook is harmless with no library behind it, and finds one that is opened later.
 * routes: plugin preload
 * expect: report()["subsystems"]["queries"] == 2
 */
#include "case.h"

#include <dlfcn.h>

typedef long any_function(void *, void *, void *, void *, void *);

static long call(void *library, const char *name, void *first, void *second) {
    any_function *function = (any_function *)dlsym(library, name);
    return function ? function(first, second, NULL, NULL, NULL) : 0;
}

int main(void) {
    static const char *const absent[] = {"sqlite3_step", "sqlite3_exec", "PQexec",
                                         "PQprepare",    "PQsendQuery",  "PQgetResult",
                                         "uv_queue_work"};
    TIMES(7) call(RTLD_DEFAULT, absent[i], "", "");
    TIMES(2) {
        void *library = dlopen("libsqlite3.so.0", RTLD_NOW | RTLD_GLOBAL), *database = NULL;
        REQUIRE(library);
        call(library, "sqlite3_open", ":memory:", &database);
        REQUIRE((int)call(RTLD_DEFAULT, "sqlite3_exec", database, "select 1") == 0);
        call(library, "sqlite3_close", database, NULL);
        dlclose(library);
    }
}
