/* Names a query by its redacted text. A text that was seen before costs only its digest. */
#ifndef ZP_AGENT_QUERIES_H
#define ZP_AGENT_QUERIES_H

#include "features/redaction/sql.h"
#include "features/spans/spans.h"

bool zp_queries_start(void);
void zp_queries_enrol(zp_thread *thread);

/* What the hooks on databases remember for each thread. */
typedef struct {
    bool is_exec_for_program; /* the innermost sqlite3_exec runs the program's own statements */
} zp_thread_queries;

zp_thread_queries *zp_queries_of(const zp_thread *thread);

/* A span that is not yet open. It counts once for each statement in `sql`, which may be none. */
zp_span zp_query_span(const char *sql, zp_sql_dialect dialect);

/* The same for a statement that a PostgreSQL connection has prepared under a name. */
void zp_query_prepare(const void *connection, const char *statement, const char *sql);
zp_span zp_query_prepared_span(const void *connection, const char *statement);

#endif
