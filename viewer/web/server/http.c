/* Passes requests from libmicrohttpd to the handler, and its responses back. */
#include "web/server/http.h"

#include <microhttpd.h>
#include <stdlib.h>

#include "containers/array.h"

#define MOST_CONNECTIONS 128u
#define IDLE_LIMIT_S 60u

struct zp_http {
    struct MHD_Daemon *daemon;
    zp_http_handler *handle;
    void *context;
};

const char *zp_http_header(const zp_http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *zp_http_parameter(const zp_http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **state) {
    (void)version, (void)upload, (void)upload_size, (void)state;
    zp_http *http = context;
    zp_http_response answer =
        http->handle(http->context, &(zp_http_request){method, path, connection});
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

zp_http *zp_http_start(int listener, zp_http_handler *handle, void *context, ecoprof_error *error) {
    zp_http *http = zp_allocate(1, sizeof *http);
    *http = (zp_http){.handle = handle, .context = context};
    http->daemon = MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL, on_request, http,
                                    MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
                                    MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_LIMIT_S,
                                    MHD_OPTION_END);
    if (http->daemon) return http;
    free(http);
    ecoprof_fail(error, "libmicrohttpd could not start; use `zprof view --html -o FILE` instead");
    return NULL;
}

void zp_http_stop(zp_http *http) {
    MHD_stop_daemon(http->daemon);
    free(http);
}
