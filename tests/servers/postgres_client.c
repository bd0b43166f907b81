/* Every way to run a query through libpq. The arguments are a connection string and a secret. */
#include "case.h"

#include <postgresql/libpq-fe.h>

static PGconn *connection;

static void check(PGresult *result) {
    REQUIRE(PQresultStatus(result) == PGRES_COMMAND_OK ||
            PQresultStatus(result) == PGRES_TUPLES_OK);
    PQclear(result);
}

static void finish(int is_sent) {
    REQUIRE(is_sent);
    for (PGresult *result; (result = PQgetResult(connection));) check(result);
}

/* Each %s is the secret. */
FRAME void runs(const char *format, const char *secret) {
    char sql[512];
    snprintf(sql, sizeof sql, format, secret, secret, secret, secret);
    check(PQexec(connection, sql));
}

FRAME void sleeps_in_the_server(void) {
    finish(PQsendQuery(connection, "select pg_sleep(0.1)"));
}

static void send_query(const char *sql) {
    REQUIRE(PQsendQueryParams(connection, sql, 0, NULL, NULL, NULL, NULL, 0));
}

static void take_batch(int command_count) {
    while (command_count--) finish(1);
    PGresult *sync = PQgetResult(connection);
    REQUIRE(PQresultStatus(sync) == PGRES_PIPELINE_SYNC);
    PQclear(sync);
}

FRAME void pipelines(void) {
    REQUIRE(PQenterPipelineMode(connection));
    send_query("select 1 as early"), PQpipelineSync(connection);
    REQUIRE(PQsendPrepare(connection, "third", "select 1", 0, NULL));
    REQUIRE(PQsendDescribePrepared(connection, "third"));
    send_query("select pg_sleep(0.5) as slow"), PQpipelineSync(connection);
    send_query("select 1 as late"), PQpipelineSync(connection);
    send_query("select 1 as mixed"), send_query("select pg_sleep(0.5) as mixed");
    PQpipelineSync(connection);
    take_batch(1), take_batch(3), take_batch(1), take_batch(2);
    REQUIRE(PQexitPipelineMode(connection));
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3 && PQstatus(connection = PQconnectdb(argv[1])) == CONNECTION_OK);
    const char *secret = argv[2];
    if (strcmp(secret, "pipeline") == 0) return pipelines(), 0;
    REQUIRE(PQsetClientEncoding(connection, "UTF8") == 0);
    runs("create temp table \"Keys\"(key text); insert into \"Keys\" values ('%s;')", secret);
    runs("select E'\\'%s', $$'%s$$, $a$ $$ %s $a$ /* /* */ %s */", secret);
    TIMES(2) check(PQexecParams(connection, "select $1::text", 1, NULL, &secret, NULL, NULL, 0));
    finish(PQsendQueryParams(connection, "select $1::text", 1, NULL, &secret, NULL, NULL, 0));
    check(PQprepare(connection, "first", "select length($1) + 1", 1, NULL));
    finish(PQsendPrepare(connection, "second", "select upper($1)", 1, NULL));
    TIMES(4) check(PQexecPrepared(connection, "first", 1, &secret, NULL, NULL, 0));
    TIMES(5) finish(PQsendQueryPrepared(connection, "second", 1, &secret, NULL, NULL, 0));
    sleeps_in_the_server();
    PQfinish(connection);
}
