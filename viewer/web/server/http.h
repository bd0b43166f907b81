/* All that the server needs of libmicrohttpd: a request in, a whole response out. It starts no
 * thread, so the handler runs within zp_http_run, for one request at a time. */
#ifndef ZP_WEB_SERVER_HTTP_H
#define ZP_WEB_SERVER_HTTP_H

#include <ecoprof.h>

typedef struct {
    const char *method, *path;
    int socket;
    struct MHD_Connection *connection;
} zp_http_request;

#define ZP_HTTP_MOST_HEADERS 8

typedef struct zp_http_response zp_http_response;

/* A response that is made later, while other requests are served. `finish` is called once. If the
 * client has left or the server is stopping, `is_wanted` is false and it only frees `state`. */
typedef struct {
    zp_http_response (*finish)(void *state, bool is_wanted);
    void *state;
    int64_t due_ns; /* by zp_now_ns */
} zp_http_promise;

struct zp_http_response {
    unsigned status;
    const char *headers[ZP_HTTP_MOST_HEADERS][2]; /* names and values, up to a NULL name */
    void *body;                                   /* is freed once it has been sent */
    size_t size;
    zp_http_promise promise; /* if it has a `finish`, the rest is not used */
};

typedef zp_http_response zp_http_handler(void *context, const zp_http_request *request);

/* Each returns NULL if the request has none of that name. */
const char *zp_http_header(const zp_http_request *request, const char *name);
const char *zp_http_parameter(const zp_http_request *request, const char *name);

typedef struct zp_http zp_http;

/* Takes over the socket. */
zp_http *zp_http_start(int listener, zp_http_handler *handle, void *context, ecoprof_error *error);
/* Does what there is to do, and waits up to `wait_ms` if that is nothing. */
void zp_http_run(zp_http *http, int wait_ms);
void zp_http_stop(zp_http *http);

#endif
