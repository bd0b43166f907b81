/* Waits for files and streams. Inside libc a stream's own reads and writes reach no hook, so the
 * stream's functions are measured, unless its buffer is sure to serve. */
#include "hooks/blocking.h"
#include "libc/streams.h"

#include <stdio.h>
#include <sys/uio.h>

#define HOOK_AT_OFFSET(name, type, count_type)                                                     \
    ZP_HOOK_BLOCKING(IO, ssize_t, name, (int fd, type data, count_type count, off_t offset),       \
                     (fd, data, count, offset))                                                    \
    ZP_HOOK_BLOCKING(IO, ssize_t, name##64, (int fd, type data, count_type count, off_t offset),   \
                     (fd, data, count, offset))

HOOK_AT_OFFSET(pread, void *, size_t)
HOOK_AT_OFFSET(pwrite, const void *, size_t)
HOOK_AT_OFFSET(preadv, const struct iovec *, int)
HOOK_AT_OFFSET(pwritev, const struct iovec *, int)
ZP_HOOK_BLOCKING(IO, ssize_t, __pread_chk,
                 (int fd, void *data, size_t size, off_t offset, size_t room),
                 (fd, data, size, offset, room))
ZP_HOOK_BLOCKING(IO, ssize_t, __pread64_chk,
                 (int fd, void *data, size_t size, off_t offset, size_t room),
                 (fd, data, size, offset, room))
ZP_HOOK_BLOCKING(IO, int, eventfd_read, (int fd, uint64_t *value), (fd, value))
ZP_HOOK_BLOCKING(IO, int, fsync, (int fd), (fd))
ZP_HOOK_BLOCKING(IO, int, fdatasync, (int fd), (fd))
ZP_HOOK_BLOCKING(IO, int, msync, (void *start, size_t size, int flags), (start, size, flags))

ZP_HOOK_BLOCKING_IF(zp_stream_lacks_input(stream, 1), IO, int, getc, (FILE * stream), (stream))
ZP_HOOK_BLOCKING_IF(zp_stream_lacks_input(stream, 1), IO, int, fgetc, (FILE * stream), (stream))
ZP_HOOK_BLOCKING_IF(zp_stream_lacks_input(stdin, 1), IO, int, getchar, (void), ())
ZP_HOOK_BLOCKING_IF(zp_stream_lacks_input(stream, (size_t)size), IO, char *, fgets,
                    (char *line, int size, FILE *stream), (line, size, stream))
ZP_HOOK_BLOCKING_IF(zp_stream_lacks_input(stream, (size_t)size), IO, char *, __fgets_chk,
                    (char *line, size_t room, int size, FILE *stream), (line, room, size, stream))
ZP_HOOK_BLOCKING_IF(zp_stream_lacks_input(stream, size *count), IO, size_t, fread,
                    (void *data, size_t size, size_t count, FILE *stream),
                    (data, size, count, stream))
ZP_HOOK_BLOCKING_IF(zp_stream_lacks_input(stream, size *count), IO, size_t, __fread_chk,
                    (void *data, size_t room, size_t size, size_t count, FILE *stream),
                    (data, room, size, count, stream))
ZP_HOOK_BLOCKING_IF(zp_waits_are_on &&zp_stream_lacks_room(stream, size *count), IO, size_t, fwrite,
                    (const void *data, size_t size, size_t count, FILE *stream),
                    (data, size, count, stream))
ZP_HOOK_BLOCKING_IF(zp_waits_are_on, IO, int, fflush, (FILE * stream), (stream))

/* With optimization, getline becomes __getdelim. The name getline itself is left alone, since many
 * programs have a function of their own by it. */
#define HOOK_DELIMITED(name)                                                                       \
    ZP_HOOK_BLOCKING_IF(zp_waits_are_on || zp_stream_lacks_input(stream, 1), IO, ssize_t, name,    \
                        (char **line, size_t *room, int delimiter, FILE *stream),                  \
                        (line, room, delimiter, stream))

HOOK_DELIMITED(getdelim)
HOOK_DELIMITED(__getdelim)
