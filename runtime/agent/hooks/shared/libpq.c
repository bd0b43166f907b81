/* PostgreSQL's libpq. Its blocking calls are built on the others, so a call from libpq itself is
 * no query. A query that is sent without blocking lasts until its last result is taken. */
#include "features/servers/pipelines.h"
#include "features/servers/queries.h"
#include "hooks/hook.h"
#include "hooks/shared/libraries.h"

#define PIPELINE_SYNC 10 /* PGRES_PIPELINE_SYNC: a result that belongs to no command */

typedef const char *const *texts;

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(PQexec) X(PQexecParams) X(PQexecPrepared) X(PQprepare) X(PQgetResult)                        \
    X(PQsendQuery) X(PQsendQueryParams) X(PQsendQueryPrepared) X(PQsendPrepare)                   \
    X(PQsendDescribePrepared) X(PQsendDescribePortal) X(PQsendClosePrepared) X(PQsendClosePortal)  \
    X(PQenterPipelineMode) X(PQexitPipelineMode) X(PQpipelineSync) X(PQsendPipelineSync)           \
    X(PQsendFlushRequest) X(PQfinish) X(PQpipelineStatus) X(PQresultStatus)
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

static bool is_pipelined(const zp_library *library, void *connection) {
    int (*status)(void *) = library->functions[INDEX_PQpipelineStatus].address;
    return status && status(connection);
}

/* Call once a command has been sent. `query` is NULL if it is none. */
static void note_sent(const zp_library *library, zp_thread *thread, void *connection,
                      zp_span *query) {
    if (query) {
        zp_span_begin(thread, query);
        zp_span_leave(thread, query);
    }
    zp_pipeline_add(is_pipelined(library, connection) ? zp_pipeline_of(connection)
                                                      : zp_pipeline_open(connection, false),
                    thread, query);
}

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
        if (!is_sent || !thread || !text) return is_sent;                                          \
        zp_span query = span;                                                                      \
        note_sent(library, thread, connection, &query);                                            \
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

#define HOOK_PREPARE(result, name, is_sent)                                                        \
    ZP_REPLACE(result, name,                                                                       \
               (void *connection, const char *statement, const char *sql, int count,               \
                const unsigned *types)) {                                                          \
        FIND_NEXT(name);                                                                           \
        if (!next) return 0;                                                                       \
        if (thread && statement && sql) zp_query_prepare(connection, statement, sql);              \
        result outcome = next(connection, statement, sql, count, types);                           \
        if (thread && (is_sent)) note_sent(library, thread, connection, NULL);                     \
        return outcome;                                                                            \
    }

HOOK_PREPARE(void *, PQprepare, false)
HOOK_PREPARE(int, PQsendPrepare, outcome)

#define HOOK_COMMAND(name)                                                                         \
    ZP_REPLACE(int, name, (void *connection, const char *subject)) {                               \
        FIND_NEXT(name);                                                                           \
        int is_sent = next ? next(connection, subject) : 0;                                        \
        if (is_sent && thread) note_sent(library, thread, connection, NULL);                       \
        return is_sent;                                                                            \
    }

HOOK_COMMAND(PQsendDescribePrepared)
HOOK_COMMAND(PQsendDescribePortal)
HOOK_COMMAND(PQsendClosePrepared)
HOOK_COMMAND(PQsendClosePortal)

#define HOOK_PIPELINE(name, on_success)                                                            \
    ZP_REPLACE(int, name, (void *connection)) {                                                    \
        FIND_NEXT(name);                                                                           \
        int is_done = next ? next(connection) : 0;                                                 \
        if (is_done && thread) on_success(zp_pipeline_of(connection));                             \
        return is_done;                                                                            \
    }

HOOK_PIPELINE(PQpipelineSync, zp_pipeline_end_batch)
HOOK_PIPELINE(PQsendPipelineSync, zp_pipeline_end_batch)
HOOK_PIPELINE(PQsendFlushRequest, zp_pipeline_end_batch)
HOOK_PIPELINE(PQexitPipelineMode, zp_pipeline_close)

ZP_REPLACE(int, PQenterPipelineMode, (void *connection)) {
    FIND_NEXT(PQenterPipelineMode);
    bool is_new = thread && !is_pipelined(library, connection);
    int is_done = next ? next(connection) : 0;
    if (is_done && is_new) zp_pipeline_open(connection, true);
    return is_done;
}

ZP_REPLACE(void, PQfinish, (void *connection)) {
    FIND_NEXT(PQfinish);
    if (thread) zp_pipeline_close(zp_pipeline_of(connection));
    if (next) next(connection);
}

ZP_REPLACE(void *, PQgetResult, (void *connection)) {
    FIND_NEXT(PQgetResult);
    void *result = next ? next(connection) : NULL;
    zp_pipeline *pipeline = thread ? zp_pipeline_of(connection) : NULL;
    int (*status)(void *) = library->functions[INDEX_PQresultStatus].address;
    if (!result)
        zp_pipeline_end_results(pipeline, thread);
    else if (pipeline && (!status || status(result) != PIPELINE_SYNC))
        zp_pipeline_take_result(pipeline);
    return result;
}
