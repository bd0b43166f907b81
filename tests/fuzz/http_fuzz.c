/* Any bytes, as requests and as responses: how they are split changes nothing, and a route is plain
 * text with no part of a query string. */
#include <stdlib.h>
#include <string.h>

#include "features/servers/http.h"

static uint64_t take_event(zp_http_stream *stream, zp_http_bytes *bytes, uint64_t digest) {
    char chars[ZP_ROUTE_BYTES];
    zp_text route = ZP_TEXT(chars);
    zp_http_event event = zp_http_next(stream, bytes, &route);
    if (event == ZP_HTTP_NEEDS_MORE) return digest;
    if (route.overflowed) abort();
    for (const char *at = chars; *at; at++) {
        if (*at < ' ' || *at > '~' || strchr("?#=%@;", *at)) abort();
        digest = zp_mix(digest, (unsigned char)*at);
    }
    return zp_mix(digest, event << 16 | stream->status);
}

static uint64_t follow(const uint8_t *data, size_t size, size_t piece, bool is_responses) {
    zp_http_stream stream = {.is_responses = is_responses};
    uint64_t digest = 0;
    for (size_t at = 0; at < size; at += piece) {
        zp_http_bytes bytes = {(const char *)data + at, size - at < piece ? size - at : piece};
        while (bytes.length) digest = take_event(&stream, &bytes, digest);
    }
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (int is_responses = 0; is_responses < 2; is_responses++)
        if (follow(data, size, size, is_responses) !=
            follow(data, size, 1 + size % 13, is_responses))
            abort();
    return 0;
}
