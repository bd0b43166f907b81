/* Responses, with the headers that keep browsers from storing, sniffing or framing them. */
#ifndef ZP_WEB_SERVER_RESPONSES_H
#define ZP_WEB_SERVER_RESPONSES_H

#include <stdio.h>

#include "web/server/http.h"

/* Takes over `body`. */
zp_http_response zp_respond(unsigned status, const char *type, void *body, size_t size);
zp_http_response zp_respond_text(unsigned status, const char *sentence);
/* The body is what `write` prints. */
zp_http_response zp_respond_written(const char *type, void (*write)(const void *content, FILE *out),
                                    const void *content);

/* `value` must last until the response has been given to the library. */
zp_http_response zp_with_header(zp_http_response response, const char *name, const char *value);

#endif
