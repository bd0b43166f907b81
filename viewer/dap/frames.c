#include "dap/frames.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define LENGTH_NAME "Content-Length:"
#define LENGTH_NAME_BYTES (sizeof LENGTH_NAME - 1)
#define HEADER_LIMIT_BYTES 1024
#define BODY_LIMIT_BYTES ((size_t)256 << 20)

size_t zp_dap_bytes_left(const zp_dap_bytes *bytes) {
    return bytes->all.count - bytes->taken_count;
}

void zp_dap_bytes_add(zp_dap_bytes *bytes, const char *more, size_t count) {
    size_t left = zp_dap_bytes_left(bytes);
    if (bytes->taken_count > left) {
        memcpy(bytes->all.items, bytes->all.items + bytes->taken_count, left);
        bytes->all.count = left;
        bytes->taken_count = 0;
    }
    ZP_RESERVE(&bytes->all, bytes->all.count + count + 1);
    memcpy(bytes->all.items + bytes->all.count, more, count);
    bytes->all.count += count;
}

void zp_dap_frame_add(zp_dap_bytes *bytes, const char *body, size_t size_bytes) {
    char header[64];
    int length = snprintf(header, sizeof header, LENGTH_NAME " %zu\r\n\r\n", size_bytes);
    zp_dap_bytes_add(bytes, header, (size_t)length);
    zp_dap_bytes_add(bytes, body, size_bytes);
}

typedef struct {
    size_t size_bytes; /* 0 while it is incomplete */
    size_t body_bytes;
    bool has_length;
} header;

/* These return the fault, or NULL. */
static const char *read_length(const char *at, const char *end, header *found) {
    if (found->has_length) return "it has two Content-Length headers";
    found->has_length = true;
    while (at < end && *at == ' ') at++;
    while (at < end && end[-1] == ' ') end--;
    if (at == end) return "its Content-Length is not a number";
    for (; at < end; at++) {
        if (!isdigit((unsigned char)*at)) return "its Content-Length is not a number";
        found->body_bytes = found->body_bytes * 10 + (size_t)(*at - '0');
        if (found->body_bytes > BODY_LIMIT_BYTES) return "its Content-Length is over 256 MB";
    }
    return NULL;
}

static const char *read_header(const char *start, size_t count, header *found) {
    const char *end = start + (count < HEADER_LIMIT_BYTES ? count : HEADER_LIMIT_BYTES);
    for (const char *line = start, *newline;; line = newline + 1) {
        const char *colon = line;
        while (colon < end && (isalpha((unsigned char)*colon) || *colon == '-')) colon++;
        if (colon < end && *colon != ':' && (colon > line || *colon != '\r'))
            return "it does not begin with a Content-Length header";
        newline = memchr(colon, '\n', (size_t)(end - colon));
        if (!newline) return count < HEADER_LIMIT_BYTES ? NULL : "its header has no end";
        if (newline[-1] != '\r') return "a line of its header does not end in CR LF";
        if (newline == line + 1) {
            found->size_bytes = (size_t)(newline + 1 - start);
            return found->has_length ? NULL : "it has no Content-Length header";
        }
        if (colon + 1 != line + LENGTH_NAME_BYTES ||
            strncasecmp(line, LENGTH_NAME, LENGTH_NAME_BYTES) != 0)
            continue;
        const char *fault = read_length(colon + 1, newline - 1, found);
        if (fault) return fault;
    }
}

static void skip_to_header(zp_dap_reader *reader) {
    zp_dap_bytes *bytes = &reader->bytes;
    for (; zp_dap_bytes_left(bytes) >= LENGTH_NAME_BYTES; bytes->taken_count++) {
        if (memcmp(bytes->all.items + bytes->taken_count, LENGTH_NAME, LENGTH_NAME_BYTES) != 0)
            continue;
        reader->is_skipping = false;
        return;
    }
}

bool zp_dap_frame_take(zp_dap_reader *reader, zp_dap_frame *frame) {
    if (reader->is_skipping) skip_to_header(reader);
    size_t left = zp_dap_bytes_left(&reader->bytes);
    if (reader->is_skipping || !left) return false;
    const char *start = reader->bytes.all.items + reader->bytes.taken_count;
    header found = {0};
    *frame = (zp_dap_frame){.fault = read_header(start, left, &found)};
    if (frame->fault) {
        reader->is_skipping = true;
        reader->bytes.taken_count++;
        return true;
    }
    if (!found.size_bytes || left - found.size_bytes < found.body_bytes) return false;
    frame->body = start + found.size_bytes;
    frame->size_bytes = found.body_bytes;
    reader->bytes.taken_count += found.size_bytes + found.body_bytes;
    return true;
}
