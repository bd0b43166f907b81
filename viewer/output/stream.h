/* Fast output of millions of short lines: a buffer in front of a FILE, and no format strings. */
#ifndef ZP_OUTPUT_STREAM_H
#define ZP_OUTPUT_STREAM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    FILE *out;
    bool has_failed; /* there is no point in going on */
    size_t used;
    char bytes[1 << 16];
} zp_stream;

zp_stream *zp_stream_open(FILE *out);
/* Writes what is left. The caller checks the FILE for errors. */
void zp_stream_close(zp_stream *stream);

void zp_stream_spill(zp_stream *stream, const char *bytes, size_t length);

static inline void zp_stream_bytes(zp_stream *stream, const char *bytes, size_t length) {
    if (length > sizeof stream->bytes - stream->used) {
        zp_stream_spill(stream, bytes, length);
        return;
    }
    memcpy(stream->bytes + stream->used, bytes, length);
    stream->used += length;
}

static inline void zp_stream_text(zp_stream *stream, const char *text) {
    zp_stream_bytes(stream, text, strlen(text));
}

/* Spaces on the left make each at least `width` wide; that is at most 24. */
void zp_stream_number(zp_stream *stream, uint64_t number, size_t width);
/* Nanoseconds, as microseconds with three decimals. */
void zp_stream_us(zp_stream *stream, uint64_t ns, size_t width);

/* Any bytes as a JSON string with its quotes, for free(). */
char *zp_json_quote(const char *text);

#endif
