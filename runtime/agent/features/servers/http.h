/* Follows one direction of an HTTP/1.x connection, to tell where its messages begin and end.
 *
 * The bytes may come in any pieces, and be anything. Only a line that comes in pieces is copied,
 * and bodies are skipped by their length, so the cost is one memchr for each header. Where the
 * framing is in any doubt the stream is lost for good: guessing could take a body for a request. */
#ifndef ZP_AGENT_HTTP_H
#define ZP_AGENT_HTTP_H

#include "features/redaction/route.h"

#define ZP_HTTP_LINE_BYTES 256
#define ZP_HTTP_ENDING_BYTES (sizeof " HTTP/1.1\r" - 1)

typedef enum {
    ZP_HTTP_FIRST_LINE,
    ZP_HTTP_HEADERS,
    ZP_HTTP_BODY,
    ZP_HTTP_CHUNK_SIZE,
    ZP_HTTP_CHUNK,
    ZP_HTTP_CHUNK_END,
    ZP_HTTP_TRAILERS,
    ZP_HTTP_UNTIL_CLOSE, /* in a response that has no length */
    ZP_HTTP_LOST,
} zp_http_state;

/* All zero is a stream of requests at its start. */
typedef struct {
    bool is_responses;
    bool omits_body; /* the caller sets it while the response answers a HEAD */
    bool has_length, is_chunked;
    uint16_t status; /* of the latest response */
    zp_http_state state;
    uint64_t left_bytes, line_length;
    char ending[ZP_HTTP_ENDING_BYTES]; /* of a first line, however long */
    char line[ZP_HTTP_LINE_BYTES];
} zp_http_stream;

/* NULL `chars` stand for bytes that the program never had in memory, as with sendfile. */
typedef struct {
    const char *chars;
    size_t length;
} zp_http_bytes;

typedef enum {
    ZP_HTTP_NEEDS_MORE,
    ZP_HTTP_BEGAN, /* a first line is whole: a request's route or a response's status is known */
    ZP_HTTP_ENDED, /* an interim response, such as 100 Continue, never ends */
    ZP_HTTP_FAILED,
} zp_http_event;

/* Takes bytes up to the next event. A request that begins is added to `route`. */
zp_http_event zp_http_next(zp_http_stream *stream, zp_http_bytes *bytes, zp_text *route);

#endif
