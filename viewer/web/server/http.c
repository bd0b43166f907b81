/* Passes requests from libmicrohttpd to the handler, and its responses back.
 *
 * Clients that never finish their requests must not keep others out. So when there are too many
 * connections, a new one replaces the one that has waited longest for a request. */
#include "web/server/http.h"

#include <microhttpd.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "containers/array.h"
#include "system/clocks.h"

#define MOST_CONNECTIONS 128u
#define IDLE_LIMIT_S 60u

typedef struct {
    struct MHD_Connection *connection;
    int socket;
    bool is_answering, is_closing, is_suspended;
    int64_t active_ns; /* when it was opened, or its answer began */
    zp_http_promise promise;
} client;

struct zp_http {
    struct MHD_Daemon *daemon;
    zp_http_handler *handle;
    void *context;
    ZP_ARRAY(client *) clients;
};

const char *zp_http_header(const zp_http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *zp_http_parameter(const zp_http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static bool should_go_before(const client *a, const client *b) {
    return a->is_answering != b->is_answering ? b->is_answering : a->active_ns < b->active_ns;
}

static void make_room(zp_http *http) {
    client *first = NULL;
    size_t open_count = 0;
    for (size_t i = 0; i < http->clients.count; i++) {
        client *each = http->clients.items[i];
        if (each->is_closing) continue;
        open_count++;
        if (!each->is_suspended && (!first || should_go_before(each, first))) first = each;
    }
    if (open_count < MOST_CONNECTIONS || !first) return;
    first->is_closing = true;
    shutdown(first->socket, SHUT_RDWR); /* the library then closes it, as if the client had */
}

static void drop_promise(client *self) {
    if (self->promise.finish) self->promise.finish(self->promise.state, false);
    self->promise.finish = NULL;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event) {
    zp_http *http = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        make_room(http);
        int socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        client *newest = *state = zp_allocate(1, sizeof *newest);
        *newest = (client){connection, socket, .active_ns = zp_now_ns()};
        ZP_PUSH(&http->clients, newest);
        return;
    }
    size_t place = 0;
    while (http->clients.items[place] != *state) place++;
    http->clients.items[place] = http->clients.items[--http->clients.count];
    drop_promise(*state);
    free(*state);
}

static client *client_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static enum MHD_Result send_response(struct MHD_Connection *connection, zp_http_response answer) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback(answer.size, answer.body, free);
    if (!response) {
        free(answer.body);
        return MHD_NO;
    }
    for (size_t i = 0; i < ZP_HTTP_MOST_HEADERS && answer.headers[i][0]; i++)
        MHD_add_response_header(response, answer.headers[i][0], answer.headers[i][1]);
    enum MHD_Result result = MHD_queue_response(connection, answer.status, response);
    MHD_destroy_response(response);
    return result;
}

/* The library calls this again for a connection that has been resumed. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **state) {
    (void)version, (void)upload, (void)upload_size, (void)state;
    zp_http *http = context;
    client *self = client_of(connection);
    if (self->is_closing) return MHD_NO;
    self->is_answering = true;
    self->active_ns = zp_now_ns();
    zp_http_response answer =
        self->promise.finish
            ? self->promise.finish(self->promise.state, true)
            : http->handle(http->context,
                           &(zp_http_request){method, path, self->socket, connection});
    self->promise = answer.promise;
    if (!answer.promise.finish) return send_response(connection, answer);
    self->is_suspended = true;
    MHD_suspend_connection(connection);
    return MHD_YES;
}

zp_http *zp_http_start(int listener, zp_http_handler *handle, void *context, ecoprof_error *error) {
    zp_http *http = zp_allocate(1, sizeof *http);
    *http = (zp_http){.handle = handle, .context = context};
    /* Not epoll: with it, the library misses the end of a connection that comes with its last
     * bytes. */
    http->daemon = MHD_start_daemon(
        MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, http, MHD_OPTION_LISTEN_SOCKET,
        listener, MHD_OPTION_CONNECTION_LIMIT, 2 * MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        IDLE_LIMIT_S, MHD_OPTION_NOTIFY_CONNECTION, on_connection, http, MHD_OPTION_END);
    if (http->daemon) return http;
    free(http);
    ecoprof_fail(error, "libmicrohttpd could not start; use `zprof view --html -o FILE` instead");
    return NULL;
}

static bool has_left(const client *self) {
    struct pollfd watch = {self->socket, .events = POLLRDHUP};
    return poll(&watch, 1, 0) > 0;
}

static void resume(client *self, bool is_wanted) {
    self->is_suspended = false;
    self->is_closing = !is_wanted;
    if (!is_wanted) drop_promise(self);
    MHD_resume_connection(self->connection);
}

void zp_http_run(zp_http *http, int wait_ms) {
    for (size_t i = 0; i < http->clients.count; i++) {
        client *each = http->clients.items[i];
        if (!each->is_suspended) continue;
        int64_t left_ms = (each->promise.due_ns - zp_now_ns()) / 1000000;
        bool is_wanted = !has_left(each);
        if (left_ms <= 0 || !is_wanted) resume(each, is_wanted);
        if (left_ms < wait_ms) wait_ms = left_ms > 0 ? (int)left_ms : 0;
    }
    MHD_run_wait(http->daemon, wait_ms);
}

void zp_http_stop(zp_http *http) {
    /* The library refuses to stop while a connection is suspended. */
    for (size_t i = 0; i < http->clients.count; i++)
        if (http->clients.items[i]->is_suspended) resume(http->clients.items[i], false);
    MHD_run(http->daemon);
    MHD_stop_daemon(http->daemon);
    free((void *)http->clients.items);
    free(http);
}
