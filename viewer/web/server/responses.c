#include "web/server/responses.h"

#include <string.h>

#include "containers/strings.h"

zp_http_response zp_respond(unsigned status, const char *type, void *body, size_t size) {
    return (zp_http_response){status,
                              {{"Content-Type", type},
                               {"Cache-Control", "no-store"},
                               {"X-Content-Type-Options", "nosniff"},
                               {"Referrer-Policy", "no-referrer"},
                               {"Cross-Origin-Resource-Policy", "same-origin"},
                               {"X-Frame-Options", "DENY"}},
                              .body = body,
                              .size = size};
}

zp_http_response zp_with_header(zp_http_response response, const char *name, const char *value) {
    size_t free_slot = 0;
    while (response.headers[free_slot][0]) free_slot++;
    response.headers[free_slot][0] = name;
    response.headers[free_slot][1] = value;
    return response;
}

zp_http_response zp_respond_text(unsigned status, const char *sentence) {
    char *text = zp_format("%s\n", sentence);
    return zp_respond(status, "text/plain; charset=utf-8", text, strlen(text));
}

zp_http_response zp_respond_written(const char *type, void (*write)(const void *content, FILE *out),
                                    const void *content) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) return zp_respond_text(500, "zprof is out of memory.");
    write(content, out);
    fclose(out);
    return zp_respond(200, type, text, size);
}
