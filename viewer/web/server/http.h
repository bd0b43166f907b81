/* All that the server needs of libmicrohttpd: a request in, a whole response out. */
#ifndef ZP_WEB_SERVER_HTTP_H
#define ZP_WEB_SERVER_HTTP_H

#include <ecoprof.h>

typedef struct {
    const char *method, *path;
    struct MHD_Connection *connection;
} zp_http_request;

#define ZP_HTTP_MOST_HEADERS 8

typedef struct {
    unsigned status;
    const char *headers[ZP_HTTP_MOST_HEADERS][2]; /* names and values, up to a NULL name */
    void *body;                                   /* is freed once it has been sent */
    size_t size;
} zp_http_response;

typedef zp_http_response zp_http_handler(void *context, const zp_http_request *request);

/* Each returns NULL if the request has none of that name. */
const char *zp_http_header(const zp_http_request *request, const char *name);
const char *zp_http_parameter(const zp_http_request *request, const char *name);

typedef struct zp_http zp_http;

/* Takes over the socket. `handle` is called on one thread, for one request at a time. */
zp_http *zp_http_start(int listener, zp_http_handler *handle, void *context, ecoprof_error *error);
void zp_http_stop(zp_http *http);

#endif
