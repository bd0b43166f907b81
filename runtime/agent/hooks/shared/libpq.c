/* PostgreSQL's libpq. Its blocking calls are built on the others, so a call from libpq itself is
 * no query. A query that is sent without blocking lasts until its last result is taken. */
#include "hooks/hook.h"
#include "hooks/shared/callers.h"
#include "trace/queries.h"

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

/* The thread to record on, if the program itself called the hook that uses this. */
#define PROGRAM_THREAD(name)                                                                       \
    (connection && !zp_is_in_same_binary(__builtin_return_address(0), (void *)ZP_NEXT(name))       \
         ? zp_thread_recording()                                                                   \
         : NULL)

/* `text` is the SQL or the name of a prepared statement, and `span` the query that it makes. */
#define HOOK_QUERY(blocking_name, sending_name, parameters, arguments, span)                       \
    ZP_HOOK(void *, blocking_name, parameters) {                                                   \
        if (!ZP_NEXT(blocking_name)) return NULL;                                                  \
        zp_thread *thread = text ? PROGRAM_THREAD(blocking_name) : NULL;                           \
        if (!thread) return ZP_NEXT(blocking_name) arguments;                                      \
        zp_span query = span;                                                                      \
        zp_span_begin(thread, &query);                                                             \
        void *result = ZP_NEXT(blocking_name) arguments;                                           \
        zp_span_end(thread, &query);                                                               \
        return result;                                                                             \
    }                                                                                              \
    ZP_HOOK(int, sending_name, parameters) {                                                       \
        if (!ZP_NEXT(sending_name)) return 0;                                                      \
        zp_thread *thread = text ? PROGRAM_THREAD(sending_name) : NULL;                            \
        if (!thread) return ZP_NEXT(sending_name) arguments;                                       \
        int is_sent = ZP_NEXT(sending_name) arguments;                                             \
        if (is_sent) begin_pending(thread, connection, span);                                      \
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
    ZP_HOOK(result, name,                                                                          \
            (void *connection, const char *statement, const char *sql, int count,                  \
             const unsigned *types)) {                                                             \
        if (!ZP_NEXT(name)) return 0;                                                              \
        if (statement && sql && PROGRAM_THREAD(name))                                              \
            zp_query_prepare(connection, statement, sql);                                          \
        return ZP_NEXT(name)(connection, statement, sql, count, types);                            \
    }

HOOK_PREPARE(void *, PQprepare)
HOOK_PREPARE(int, PQsendPrepare)

ZP_HOOK(void *, PQgetResult, (void *connection)) {
    if (!ZP_NEXT(PQgetResult)) return NULL;
    if (!zp_spans_are_timed || !connection) return ZP_NEXT(PQgetResult)(connection);
    void *result = ZP_NEXT(PQgetResult)(connection);
    if (!result) end_pending(connection);
    return result;
}
