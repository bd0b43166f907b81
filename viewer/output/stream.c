/* The parts of the output buffer that are not inline: flushing it, and formatting numbers. */
#include "output/stream.h"

#include <json-c/json.h>
#include <stdlib.h>

#include "containers/array.h"
#include "terminal/text.h"

#define NUMBER_BYTES 24

zp_stream *zp_stream_open(FILE *out) {
    zp_stream *stream = zp_allocate(1, sizeof *stream);
    stream->out = out;
    return stream;
}

void zp_stream_spill(zp_stream *stream, const char *bytes, size_t length) {
    stream->has_failed |= fwrite(stream->bytes, 1, stream->used, stream->out) != stream->used ||
                          fwrite(bytes, 1, length, stream->out) != length;
    stream->used = 0;
}

void zp_stream_close(zp_stream *stream) {
    zp_stream_spill(stream, "", 0);
    free(stream);
}

static void put_decimal(zp_stream *stream, uint64_t number, int decimals, size_t width) {
    char text[NUMBER_BYTES], *end = text + sizeof text, *start = end;
    for (int digit = 0; number || digit <= decimals; digit++, number /= 10) {
        if (digit && digit == decimals) *--start = '.';
        *--start = (char)('0' + number % 10);
    }
    while ((size_t)(end - start) < width) *--start = ' ';
    zp_stream_bytes(stream, start, (size_t)(end - start));
}

void zp_stream_number(zp_stream *stream, uint64_t number, size_t width) {
    put_decimal(stream, number, 0, width);
}

void zp_stream_us(zp_stream *stream, uint64_t ns, size_t width) {
    put_decimal(stream, ns, 3, width);
}

char *zp_json_quote(const char *text) {
    char *valid = zp_text_for_escaping(text);
    json_object *string = json_object_new_string(valid);
    char *quoted =
        zp_format("%s", json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(string);
    free(valid);
    return quoted;
}
