#include "features/servers/http.h"

#include "base/ascii.h"
#include "base/system.h"

#include <string.h>

#define VERSION_LENGTH (sizeof "HTTP/1.1" - 1)
#define LONGEST_BODY_BYTES (UINT64_C(1) << 56)
#define SWITCHING_PROTOCOLS 101

/* A whole line without its line break, in the program's buffer or else in the stream. */
typedef struct {
    const char *chars;
    size_t kept;     /* how many of them there are, at most ZP_HTTP_LINE_BYTES */
    uint64_t length; /* of all of it */
    const char *end; /* behind its last characters, which are enough for a version */
} whole_line;

static zp_http_event fail(zp_http_stream *stream) {
    stream->state = ZP_HTTP_LOST;
    return ZP_HTTP_FAILED;
}

static zp_http_event move_to(zp_http_stream *stream, zp_http_state state) {
    stream->state = state;
    return state == ZP_HTTP_FIRST_LINE ? ZP_HTTP_ENDED : ZP_HTTP_NEEDS_MORE;
}

static bool is_version(const char *chars) {
    return memcmp(chars, "HTTP/1.", VERSION_LENGTH - 1) == 0 &&
           zp_is_digit(chars[VERSION_LENGTH - 1]);
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

/* Returns where the digits end, or NULL if there are none or too many. */
ZP_INLINE const char *read_size(const char *at, const char *end, unsigned base, uint64_t *size) {
    while (at < end && is_blank(*at)) at++;
    const char *start = at;
    for (*size = 0; at < end && (base == 16 ? zp_is_hex(*at) : zp_is_digit(*at)); at++) {
        *size = *size * base + (zp_is_digit(*at) ? *at - '0' : zp_to_lower(*at) - 'a' + 10);
        if (*size > LONGEST_BODY_BYTES) return NULL;
    }
    if (at == start) return NULL;
    while (at < end && is_blank(*at)) at++;
    return at;
}

static bool read_request_line(whole_line line, zp_text *route) {
    if (line.length <= VERSION_LENGTH) return false;
    const char *version = line.end - VERSION_LENGTH;
    if (version[-1] != ' ' || !is_version(version)) return false;
    uint64_t length = line.length - VERSION_LENGTH - 1;
    return zp_route_from(line.chars, zp_smaller(length, ZP_HTTP_LINE_BYTES),
                         length > ZP_HTTP_LINE_BYTES, route);
}

static bool read_status_line(zp_http_stream *stream, whole_line line) {
    if (line.length < VERSION_LENGTH + 4 || !is_version(line.chars)) return false;
    const char *code = line.chars + VERSION_LENGTH + 1;
    uint64_t status = 0;
    if (code[-1] != ' ' || !read_size(code, code + 3, 10, &status) || status < 100) return false;
    stream->status = (uint16_t)status;
    return true;
}

static zp_http_event take_first_line(zp_http_stream *stream, whole_line line, zp_text *route) {
    if (!line.length) return ZP_HTTP_NEEDS_MORE;
    if (!(stream->is_responses ? read_status_line(stream, line) : read_request_line(line, route)))
        return fail(stream);
    stream->has_length = stream->is_chunked = false;
    stream->left_bytes = 0;
    stream->state = ZP_HTTP_HEADERS;
    return ZP_HTTP_BEGAN;
}

static zp_http_event end_headers(zp_http_stream *stream) {
    if (stream->is_responses) {
        unsigned status = stream->status;
        if (status < 200 && status != SWITCHING_PROTOCOLS) {
            stream->state = ZP_HTTP_FIRST_LINE;
            return ZP_HTTP_NEEDS_MORE;
        }
        if (stream->omits_body || status < 200 || status == 204 || status == 304)
            return move_to(stream, ZP_HTTP_FIRST_LINE);
        if (!stream->is_chunked && !stream->has_length) return move_to(stream, ZP_HTTP_UNTIL_CLOSE);
    }
    if (stream->is_chunked) return move_to(stream, ZP_HTTP_CHUNK_SIZE);
    return move_to(stream, stream->left_bytes ? ZP_HTTP_BODY : ZP_HTTP_FIRST_LINE);
}

static bool read_length(zp_http_stream *stream, const char *value, const char *end) {
    uint64_t size_bytes = 0;
    if (read_size(value, end, 10, &size_bytes) != end) return false;
    if (stream->has_length && size_bytes != stream->left_bytes) return false;
    stream->has_length = true;
    stream->left_bytes = size_bytes;
    return true;
}

static bool read_encoding(zp_http_stream *stream, const char *value, const char *end) {
    size_t length = strlen("chunked");
    while (end > value && is_blank(end[-1])) end--;
    stream->is_chunked =
        (size_t)(end - value) >= length && zp_begins_with(end - length, length, "chunked");
    return stream->is_chunked || stream->is_responses;
}

/* What follows the name, if the line has it. */
ZP_INLINE const char *after_name(whole_line line, const char *name) {
    return zp_begins_with(line.chars, line.kept, name) ? line.chars + strlen(name) : NULL;
}

static zp_http_event take_header(zp_http_stream *stream, whole_line line) {
    if (!line.length) return end_headers(stream);
    const char *size = after_name(line, "content-length");
    const char *value = size ? size : after_name(line, "transfer-encoding");
    const char *end = line.chars + line.kept;
    if (!value || value == end || (*value != ':' && !is_blank(*value))) return ZP_HTTP_NEEDS_MORE;
    bool is_clear = *value == ':' && line.kept == line.length &&
                    (size ? read_length : read_encoding)(stream, value + 1, end);
    return is_clear ? ZP_HTTP_NEEDS_MORE : fail(stream);
}

static zp_http_event take_chunk_size(zp_http_stream *stream, whole_line line) {
    const char *end = line.chars + line.kept;
    const char *rest = read_size(line.chars, end, 16, &stream->left_bytes);
    if (!rest || (rest < end ? *rest != ';' : line.length > line.kept)) return fail(stream);
    return move_to(stream, stream->left_bytes ? ZP_HTTP_CHUNK : ZP_HTTP_TRAILERS);
}

static zp_http_event take_line(zp_http_stream *stream, whole_line line, zp_text *route) {
    if (line.length && line.end[-1] == '\r') line.length--, line.end--;
    line.kept = zp_smaller(line.length, ZP_HTTP_LINE_BYTES);
    switch (stream->state) {
    case ZP_HTTP_FIRST_LINE:
        return take_first_line(stream, line, route);
    case ZP_HTTP_HEADERS:
        return take_header(stream, line);
    case ZP_HTTP_CHUNK_SIZE:
        return take_chunk_size(stream, line);
    case ZP_HTTP_CHUNK_END:
        return line.length ? fail(stream) : move_to(stream, ZP_HTTP_CHUNK_SIZE);
    default:
        return line.length ? ZP_HTTP_NEEDS_MORE : move_to(stream, ZP_HTTP_FIRST_LINE);
    }
}

static void add_to_line(zp_http_stream *stream, const char *chars, size_t length) {
    size_t kept = zp_smaller(stream->line_length, ZP_HTTP_LINE_BYTES);
    memcpy(stream->line + kept, chars, zp_smaller(length, ZP_HTTP_LINE_BYTES - kept));
    stream->line_length += length;
    if (length >= ZP_HTTP_ENDING_BYTES) {
        memcpy(stream->ending, chars + length - ZP_HTTP_ENDING_BYTES, ZP_HTTP_ENDING_BYTES);
        return;
    }
    memmove(stream->ending, stream->ending + length, ZP_HTTP_ENDING_BYTES - length);
    memcpy(stream->ending + ZP_HTTP_ENDING_BYTES - length, chars, length);
}

static void advance(zp_http_bytes *bytes, size_t length) {
    if (bytes->chars) bytes->chars += length;
    bytes->length -= length;
}

static zp_http_event read_line(zp_http_stream *stream, zp_http_bytes *bytes, zp_text *route) {
    if (!bytes->chars) return fail(stream);
    /* Another protocol may never send a newline. */
    char first = *bytes->chars;
    if (stream->state == ZP_HTTP_FIRST_LINE && !stream->line_length && !zp_is_upper(first) &&
        first != '\r' && first != '\n')
        return fail(stream);
    const char *newline = memchr(bytes->chars, '\n', bytes->length);
    size_t length = newline ? (size_t)(newline - bytes->chars) : bytes->length;
    whole_line line = {.chars = bytes->chars, .length = length, .end = newline};
    advance(bytes, length + (newline != NULL));
    if (unlikely(!newline || stream->line_length)) {
        add_to_line(stream, line.chars, length);
        if (!newline) return ZP_HTTP_NEEDS_MORE;
        line = (whole_line){.chars = stream->line,
                            .length = stream->line_length,
                            .end = stream->ending + ZP_HTTP_ENDING_BYTES};
        stream->line_length = 0;
    }
    return take_line(stream, line, route);
}

static zp_http_event skip_body(zp_http_stream *stream, zp_http_bytes *bytes) {
    size_t length = zp_smaller(stream->left_bytes, bytes->length);
    advance(bytes, length);
    stream->left_bytes -= length;
    if (stream->left_bytes) return ZP_HTTP_NEEDS_MORE;
    return move_to(stream, stream->state == ZP_HTTP_BODY ? ZP_HTTP_FIRST_LINE : ZP_HTTP_CHUNK_END);
}

zp_http_event zp_http_next(zp_http_stream *stream, zp_http_bytes *bytes, zp_text *route) {
    zp_http_event event = ZP_HTTP_NEEDS_MORE;
    while (bytes->length && event == ZP_HTTP_NEEDS_MORE) {
        if (stream->state == ZP_HTTP_LOST || stream->state == ZP_HTTP_UNTIL_CLOSE)
            advance(bytes, bytes->length);
        else if (stream->state == ZP_HTTP_BODY || stream->state == ZP_HTTP_CHUNK)
            event = skip_body(stream, bytes);
        else
            event = read_line(stream, bytes, route);
    }
    return event;
}
