/* PostgreSQL's libpq. Its blocking calls are built on the others, so a call from libpq itself is
 * no query. A query that is sent without blocking lasts until its last result is taken. */
#include "features/servers/queries.h"
#include "hooks/hook.h"
#include "hooks/shared/libraries.h"

#define PENDING_BITS 10

typedef const char *const *texts;

/* The latest such query of each connection. Two that share a place cost one of them its time. */
typedef struct {
    _Atomic(const void *) connection;
    zp_span query;
} pending_query;

static pending_query pending[1 << PENDING_BITS];

/* Takes the place for `connection` if `holder` has it. The table's own address marks it as busy. */
static pending_query *take_place(const void *connection, const void *holder) {
    pending_query *place = &pending[zp_mix(0, (uintptr_t)connection) >> (64 - PENDING_BITS)];
    return atomic_compare_exchange_strong(&place->connection, &holder, pending) ? place : NULL;
}

static void end_pending(const void *connection) {
    pending_query *place = zp_spans_are_timed ? take_place(connection, connection) : NULL;
    if (!place) return;
    zp_thread *thread = zp_thread_recording();
    if (thread) zp_span_close(thread, &place->query);
    place->connection = NULL;
}

static void begin_pending(zp_thread *thread, const void *connection, zp_span query) {
    end_pending(connection);
    zp_span_begin(thread, &query);
    zp_span_leave(thread, &query);
    pending_query *place = zp_spans_are_timed ? take_place(connection, NULL) : NULL;
    if (!place) return;
    place->query = query;
    place->connection = connection;
}

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(PQexec) X(PQexecParams) X(PQexecPrepared) X(PQprepare) X(PQgetResult)                        \
    X(PQsendQuery) X(PQsendQueryParams) X(PQsendQueryPrepared) X(PQsendPrepare)
/* clang-format on */
#define INDEX(name) INDEX_##name,
#define NAME(name) #name,
enum { FUNCTIONS(INDEX) FUNCTION_COUNT };
static_assert(FUNCTION_COUNT <= ZP_LIBRARY_FUNCTION_LIMIT, "a zp_library holds them");
static const char *const names[] = {FUNCTIONS(NAME) NULL};

/* In a hook: declares `next`, and `thread` to record on if the program itself made the call. */
#define FIND_NEXT(name)                                                                            \
    ZP_FIND_LIBRARY(names);                                                                        \
    __typeof__(zp_hook_##name) *next = library->functions[INDEX_##name].address;                   \
    zp_thread *thread = connection && !library->is_caller ? zp_thread_recording() : NULL

/* `text` is the SQL or the name of a prepared statement, and `span` the query that it makes. */
#define HOOK_QUERY(blocking_name, sending_name, parameters, arguments, span)                       \
    ZP_REPLACE(void *, blocking_name, parameters) {                                                \
        FIND_NEXT(blocking_name);                                                                  \
        if (!next) return NULL;                                                                    \
        if (!thread || !text) return next arguments;                                               \
        zp_span query = span;                                                                      \
        zp_span_begin(thread, &query);                                                             \
        void *result = next arguments;                                                             \
        zp_span_end(thread, &query);                                                               \
        return result;                                                                             \
    }                                                                                              \
    ZP_REPLACE(int, sending_name, parameters) {                                                    \
        FIND_NEXT(sending_name);                                                                   \
        int is_sent = next ? next arguments : 0;                                                   \
        if (is_sent && thread && text) begin_pending(thread, connection, span);                    \
        return is_sent;                                                                            \
    }

HOOK_QUERY(PQexec, PQsendQuery, (void *connection, const char *text), (connection, text),
           zp_query_span(text, ZP_SQL_POSTGRES))
HOOK_QUERY(PQexecParams, PQsendQueryParams,
           (void *connection, const char *text, int count, const unsigned *types, texts values,
            const int *lengths, const int *formats, int result_format),
           (connection, text, count, types, values, lengths, formats, result_format),
           zp_query_span(text, ZP_SQL_POSTGRES))
HOOK_QUERY(PQexecPrepared, PQsendQueryPrepared,
           (void *connection, const char *text, int count, texts values, const int *lengths,
            const int *formats, int result_format),
           (connection, text, count, values, lengths, formats, result_format),
           zp_query_prepared_span(connection, text))

#define HOOK_PREPARE(result, name)                                                                 \
    ZP_REPLACE(result, name,                                                                       \
               (void *connection, const char *statement, const char *sql, int count,               \
                const unsigned *types)) {                                                          \
        FIND_NEXT(name);                                                                           \
        if (!next) return 0;                                                                       \
        if (thread && statement && sql) zp_query_prepare(connection, statement, sql);              \
        return next(connection, statement, sql, count, types);                                     \
    }

HOOK_PREPARE(void *, PQprepare)
HOOK_PREPARE(int, PQsendPrepare)

ZP_REPLACE(void *, PQgetResult, (void *connection)) {
    FIND_NEXT(PQgetResult);
    void *result = next ? next(connection) : NULL;
    if (thread && !result) end_pending(connection);
    return result;
}
