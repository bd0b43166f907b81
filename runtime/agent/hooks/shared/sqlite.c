/* SQLite. A query is a statement's first step after a reset, if the program asked for it: by
 * stepping it, or through sqlite3_exec. What SQLite runs for itself (reading the schema, VACUUM,
 * virtual tables) is told apart by where the call comes from. */
#include "features/servers/queries.h"
#include "hooks/hook.h"
#include "hooks/shared/libraries.h"

#define SQLITE_MISUSE 21

typedef int statement_function(void *statement);
typedef const char *text_function(void *statement);
typedef int exec_function(void *database, const char *sql, void *on_row, void *context,
                          char **error);

enum { STEP, EXEC, GET_TABLE, SQL, IS_BUSY };
static const char *const names[] = {"sqlite3_step", "sqlite3_exec",      "sqlite3_get_table",
                                    "sqlite3_sql",  "sqlite3_stmt_busy", NULL};

static bool returns_into(const void *caller, zp_symbol function) {
    return (uintptr_t)caller - 1 - (uintptr_t)function.address < function.size_bytes;
}

/* The later steps of a statement add only to its time. */
static int step_as_query(zp_thread *thread, const zp_library *library, void *statement,
                         bool is_first) {
    const char *sql = ((text_function *)library->functions[SQL].address)(statement);
    zp_span query = zp_query_span(sql ? sql : "", ZP_SQL_SQLITE);
    query.extra_count = is_first ? 0 : -1;
    zp_span_open(thread, &query);
    if (is_first) zp_span_enter(thread, &query);
    int result = ((statement_function *)library->functions[STEP].address)(statement);
    if (is_first) zp_span_leave(thread, &query);
    zp_span_close(thread, &query);
    return result;
}

ZP_REPLACE(int, sqlite3_step, (void *statement)) {
    ZP_FIND_LIBRARY(names);
    statement_function *step = library->functions[STEP].address;
    statement_function *is_busy = library->functions[IS_BUSY].address;
    if (!step) return SQLITE_MISUSE;
    if (!statement || !is_busy || !library->functions[SQL].address) return step(statement);
    bool is_first = !is_busy(statement);
    if (!is_first && !zp_spans_are_timed) return step(statement);
    bool is_for_program = returns_into(__builtin_return_address(0), library->functions[EXEC])
                              ? zp_self && zp_queries_of(zp_self)->is_exec_for_program
                              : !library->is_caller;
    zp_thread *thread = is_for_program ? zp_thread_recording() : NULL;
    return thread ? step_as_query(thread, library, statement, is_first) : step(statement);
}

ZP_REPLACE(int, sqlite3_exec,
           (void *database, const char *sql, void *on_row, void *context, char **error)) {
    ZP_FIND_LIBRARY(names);
    exec_function *exec = library->functions[EXEC].address;
    if (!exec) return SQLITE_MISUSE;
    zp_thread *thread = zp_thread_recording();
    if (!thread) return exec(database, sql, on_row, context, error);
    /* In a library linked with -Bsymbolic its steps cannot be seen, so the whole text is a query.
     */
    bool is_query = sql && !library->shows_own_calls;
    zp_span query = is_query ? zp_query_span(sql, ZP_SQL_SQLITE) : (zp_span){0};
    void *caller = __builtin_return_address(0);
    zp_thread_queries *own = zp_queries_of(thread);
    bool was_for_program = own->is_exec_for_program;
    /* It seems to call itself where a row's function ends in a call of it. */
    own->is_exec_for_program = !library->is_caller ||
                               returns_into(caller, library->functions[GET_TABLE]) ||
                               (was_for_program && returns_into(caller, library->functions[EXEC]));
    if (is_query) zp_span_begin(thread, &query);
    int result = exec(database, sql, on_row, context, error);
    if (is_query) zp_span_end(thread, &query);
    own->is_exec_for_program = was_for_program;
    return result;
}
