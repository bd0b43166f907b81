/* The insides of glibc's FILE streams. */
#ifndef ZP_AGENT_LIBC_STREAMS_H
#define ZP_AGENT_LIBC_STREAMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Whether the buffer cannot serve a read or a write of that size, so that it may block. */
static inline bool zp_stream_lacks_input(const FILE *stream, size_t size_bytes) {
    return (size_t)(stream->_IO_read_end - stream->_IO_read_ptr) < size_bytes;
}

static inline bool zp_stream_lacks_room(const FILE *stream, size_t size_bytes) {
    return stream->_IO_write_end - stream->_IO_write_ptr < (ptrdiff_t)size_bytes;
}

/* Writes out every stream's buffer, in the order that exit would, since streams may share a file.
 * It skips a stream that another thread holds, which may be for good. */
void zp_streams_flush(void);

#endif
