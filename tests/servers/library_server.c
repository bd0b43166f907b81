/* A libmicrohttpd server on loopback, threaded as its argument says. It prints its port, and stops
 * in good order at SIGINT. /users/N makes 3 allocations and a query; all else is not found. */
#include "loopback.h"

#include <microhttpd.h>
#include <sqlite3.h>

static sqlite3 *database;

FRAME void show_user(const char *id) {
    CHURN(3, 100);
    sqlite3_stmt *statement;
    REQUIRE(sqlite3_prepare_v2(database, "select upper(?)", -1, &statement, NULL) == SQLITE_OK);
    sqlite3_bind_text(statement, 1, id, -1, NULL);
    while (sqlite3_step(statement) == SQLITE_ROW) continue;
    sqlite3_finalize(statement);
}

static enum MHD_Result handle(void *unused, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *body,
                              size_t *body_size, void **state) {
    (void)unused, (void)method, (void)version, (void)body;
    /* An answer before the whole request is read would end the keep-alive. */
    if (!*state || *body_size) {
        *state = connection;
        *body_size = 0;
        return MHD_YES;
    }
    int is_user = strncmp(url, "/users/", strlen("/users/")) == 0;
    if (is_user) show_user(url + strlen("/users/"));
    struct MHD_Response *response =
        MHD_create_response_from_buffer(5, "hello", MHD_RESPMEM_PERSISTENT);
    enum MHD_Result result = MHD_queue_response(connection, is_user ? 200 : 404, response);
    MHD_destroy_response(response);
    return result;
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2 && sqlite3_open(":memory:", &database) == SQLITE_OK);
    sigset_t stop;
    sigemptyset(&stop), sigaddset(&stop, SIGINT);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    int is_pool = strcmp(argv[1], "pool") == 0, port, number;
    unsigned flags = is_pool ? MHD_USE_EPOLL
                     : strcmp(argv[1], "select") == 0
                         ? 0
                         : MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL;
    struct MHD_Daemon *server =
        MHD_start_daemon(flags | MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_ITC, 0, NULL, NULL,
                         handle, NULL, MHD_OPTION_LISTEN_SOCKET, listen_on_loopback(&port),
                         is_pool ? MHD_OPTION_THREAD_POOL_SIZE : MHD_OPTION_END, 2, MHD_OPTION_END);
    REQUIRE(server);
    printf("%d\n", port), fflush(stdout);
    sigwait(&stop, &number);
    MHD_stop_daemon(server);
}
