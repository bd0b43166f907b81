/* SQLite. A query is a statement's first step after a reset, if the program asked for it: by
 * stepping it, or through sqlite3_exec. What SQLite runs for itself (reading the schema, VACUUM,
 * virtual tables) is told apart by where the call comes from. */
#include "hooks/hook.h"
#include "hooks/shared/callers.h"
#include "hooks/shared/symbols.h"
#include "trace/queries.h"

#define SQLITE_MISUSE 21

typedef int row_function(void *context, int count, char **values, char **names);

ZP_DECLARE_NEXT(const char *, sqlite3_sql, (void *statement));
ZP_DECLARE_NEXT(int, sqlite3_stmt_busy, (void *statement));
ZP_DECLARE_NEXT(int, sqlite3_step, (void *statement));
ZP_DECLARE_NEXT(int, sqlite3_exec,
                (void *database, const char *sql, row_function *on_row, void *context,
                 char **error));

/* Facts of the loaded library, which the hook on sqlite3_exec keeps current. */
static struct {
    _Atomic(void *) exec;
    zp_symbol exec_code, get_table_code;
    bool shows_own_calls; /* it was not linked with -Bsymbolic */
} library;

/* Whether the innermost sqlite3_exec runs the program's statements. */
static ZP_THREAD_LOCAL bool is_exec_for_program;

static bool is_inside(const void *caller, zp_symbol function) {
    return (uintptr_t)caller - (uintptr_t)function.address <= function.size_bytes;
}

static void learn_library(void *exec) {
    library.exec_code = zp_symbol_find("sqlite3_exec", ZP_AFTER_AGENT);
    library.get_table_code = zp_symbol_find("sqlite3_get_table", ZP_AFTER_AGENT);
    library.shows_own_calls = zp_symbol_is_called_by_definer("sqlite3_step");
    library.exec = exec;
}

/* The later steps of a statement add only to its time. */
__attribute__((noinline)) static int step_as_query(zp_thread *thread, void *statement,
                                                   bool is_first) {
    const char *sql = ZP_NEXT(sqlite3_sql)(statement);
    zp_span query = zp_query_span(sql ? sql : "", ZP_SQL_SQLITE);
    query.extra_count = is_first ? 0 : -1;
    zp_span_open(thread, &query);
    if (is_first) zp_span_enter(thread, &query);
    int result = ZP_NEXT(sqlite3_step)(statement);
    if (is_first) zp_span_leave(thread, &query);
    zp_span_close(thread, &query);
    return result;
}

ZP_REPLACE(int, sqlite3_step, (void *statement)) {
    __auto_type step = ZP_NEXT(sqlite3_step);
    if (!step) return SQLITE_MISUSE;
    if (!statement || !ZP_NEXT(sqlite3_stmt_busy) || !ZP_NEXT(sqlite3_sql)) return step(statement);
    bool is_first = !ZP_NEXT(sqlite3_stmt_busy)(statement);
    if (!is_first && !zp_spans_are_timed) return step(statement);
    void *caller = __builtin_return_address(0);
    bool is_for_program = is_inside(caller, library.exec_code)
                              ? is_exec_for_program
                              : !zp_is_in_same_binary(caller, (void *)step);
    zp_thread *thread = is_for_program ? zp_thread_recording() : NULL;
    return thread ? step_as_query(thread, statement, is_first) : step(statement);
}

ZP_REPLACE(int, sqlite3_exec,
           (void *database, const char *sql, row_function *on_row, void *context, char **error)) {
    __auto_type exec = ZP_NEXT(sqlite3_exec);
    if (!exec) return SQLITE_MISUSE;
    if (library.exec != (void *)exec) learn_library((void *)exec);
    /* Where its steps cannot be seen, the whole text stands for them. */
    zp_thread *thread = sql && !library.shows_own_calls ? zp_thread_recording() : NULL;
    zp_span query = thread ? zp_query_span(sql, ZP_SQL_SQLITE) : (zp_span){0};
    void *caller = __builtin_return_address(0);
    bool was_for_program = is_exec_for_program;
    is_exec_for_program =
        !zp_is_in_same_binary(caller, (void *)exec) || is_inside(caller, library.get_table_code);
    if (thread) zp_span_begin(thread, &query);
    int result = exec(database, sql, on_row, context, error);
    if (thread) zp_span_end(thread, &query);
    is_exec_for_program = was_for_program;
    return result;
}
