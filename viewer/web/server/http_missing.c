/* Takes the place of http.c in a build without libmicrohttpd. */
#include <unistd.h>

#include "web/server/http.h"

zp_http *zp_http_start(int listener, zp_http_handler *handle, void *context, ecoprof_error *error) {
    (void)handle, (void)context;
    close(listener);
    ecoprof_fail(error, "this zprof was built without libmicrohttpd; install it (Debian: "
                        "libmicrohttpd-dev) and build again, or write the same page to a file "
                        "with `zprof view --html -o FILE`");
    return NULL;
}

void zp_http_stop(zp_http *http) {
    (void)http;
}

const char *zp_http_header(const zp_http_request *request, const char *name) {
    (void)request, (void)name;
    return NULL;
}

const char *zp_http_parameter(const zp_http_request *request, const char *name) {
    return zp_http_header(request, name);
}
