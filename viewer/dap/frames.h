/* The protocol's framing: "Content-Length: N", CRLF, any other headers, CRLF, and N bytes. What is
 * no frame is skipped up to the next "Content-Length:", so one mistake does not end a debug run. */
#ifndef ZP_DAP_FRAMES_H
#define ZP_DAP_FRAMES_H

#include <stdbool.h>

#include "containers/array.h"

/* A queue of bytes. All zero is empty. */
typedef struct {
    ZP_ARRAY(char) all;
    size_t taken_count;
} zp_dap_bytes;

void zp_dap_bytes_add(zp_dap_bytes *bytes, const char *more, size_t count);
size_t zp_dap_bytes_left(const zp_dap_bytes *bytes);

/* It starts as zero. Its memory follows the bytes that came, and never a length that they claim. */
typedef struct {
    zp_dap_bytes bytes;
    bool is_skipping;
} zp_dap_reader;

typedef struct {
    const char *body; /* valid until bytes are added */
    size_t size_bytes;
    const char *fault; /* in place of a body; a stretch that is skipped gives one */
} zp_dap_frame;

/* Returns false if more bytes are needed. */
bool zp_dap_frame_take(zp_dap_reader *reader, zp_dap_frame *frame);

void zp_dap_frame_add(zp_dap_bytes *bytes, const char *body, size_t size_bytes);

#endif
