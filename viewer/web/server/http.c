/* libmicrohttpd is loaded only here and only on demand. Linking it would load a TLS library into
 * every `zprof finish`, which each profiled program waits for. */
#include "web/server/http.h"

#include <dlfcn.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <unistd.h>

#include "containers/array.h"

#define LIBRARY "libmicrohttpd.so.12"
#define MOST_CONNECTIONS 128u
#define IDLE_LIMIT_S 60u

#define CALLS(X)                                                                                   \
    X(start_daemon)                                                                                \
    X(stop_daemon)                                                                                 \
    X(lookup_connection_value)                                                                     \
    X(create_response_from_buffer_with_free_callback)                                              \
    X(add_response_header)                                                                         \
    X(queue_response)                                                                              \
    X(destroy_response)

#define POINTER(name) __typeof__(MHD_##name) *name;
static struct { CALLS(POINTER) } library;

struct zp_http {
    struct MHD_Daemon *daemon;
    zp_http_handler *handle;
    void *context;
};

static bool load_library(ecoprof_error *error) {
    void *handle = dlopen(LIBRARY, RTLD_NOW);
#define FIND(name) &&(library.name = dlsym(handle, "MHD_" #name))
    return (handle CALLS(FIND)) ||
           ecoprof_fail(error,
                        "cannot load libmicrohttpd (%s); install it (Debian: libmicrohttpd12), or "
                        "write the same page to a file with `zprof view --html -o FILE`",
                        dlerror());
}

const char *zp_http_header(const zp_http_request *request, const char *name) {
    return library.lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *zp_http_parameter(const zp_http_request *request, const char *name) {
    return library.lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **state) {
    (void)version, (void)upload, (void)upload_size, (void)state;
    zp_http *http = context;
    zp_http_response answer =
        http->handle(http->context, &(zp_http_request){method, path, connection});
    struct MHD_Response *response =
        library.create_response_from_buffer_with_free_callback(answer.size, answer.body, free);
    if (!response) {
        free(answer.body);
        return MHD_NO;
    }
    for (size_t i = 0; i < ZP_HTTP_MOST_HEADERS && answer.headers[i][0]; i++)
        library.add_response_header(response, answer.headers[i][0], answer.headers[i][1]);
    enum MHD_Result result = library.queue_response(connection, answer.status, response);
    library.destroy_response(response);
    return result;
}

zp_http *zp_http_start(int listener, zp_http_handler *handle, void *context, ecoprof_error *error) {
    if (!load_library(error)) {
        close(listener);
        return NULL;
    }
    zp_http *http = zp_allocate(1, sizeof *http);
    *http = (zp_http){.handle = handle, .context = context};
    http->daemon = library.start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL, on_request, http, MHD_OPTION_LISTEN_SOCKET,
        listener, MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        IDLE_LIMIT_S, MHD_OPTION_END);
    if (http->daemon) return http;
    free(http);
    ecoprof_fail(error, "libmicrohttpd could not start; use `zprof view --html -o FILE` instead");
    return NULL;
}

void zp_http_stop(zp_http *http) {
    library.stop_daemon(http->daemon);
    free(http);
}
