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

int main(int argc, char **argv) {
    REQUIRE(argc == 3 && PQstatus(connection = PQconnectdb(argv[1])) == CONNECTION_OK);
    const char *secret = argv[2];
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
