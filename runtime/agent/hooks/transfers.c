/* Reads and writes: they may wait, and on an accepted socket they carry requests. */
#include "base/memory.h"
#include "features/servers/requests.h"
#include "hooks/blocking.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>

#define IS_WATCHED(fd) (zp_waits_are_on || (zp_has_connections && zp_connection_of(fd)))

typedef struct {
    zp_connection *connection;
    zp_direction direction;
    zp_wait wait;
} transfer;

static transfer begin_transfer(const char *call, int fd, zp_direction direction) {
    transfer begun = {.connection = zp_connection_of(fd), .direction = direction};
    bool is_between_requests = begun.connection && !zp_connection_touch(begun.connection);
    if (zp_waits_are_on)
        begun.wait = zp_wait_begin(
            call, is_between_requests && direction == ZP_RECEIVING ? ZP_WAIT_IDLE : ZP_WAIT_IO);
    return begun;
}

static void end_transfer(const transfer *begun, ssize_t length, const struct iovec *parts,
                         size_t part_count, int flags) {
    zp_history_wake();
    if (zp_waits_are_on) zp_wait_end(&begun->wait);
    if (!begun->connection || length <= 0 || flags & (MSG_PEEK | MSG_OOB | MSG_ERRQUEUE)) return;
    /* On a stream, MSG_TRUNC throws the bytes away and leaves the buffer as it was. */
    zp_connection_transfer(begun->connection, begun->direction, flags & MSG_TRUNC ? NULL : parts,
                           part_count, (size_t)length);
}

/* Where the bytes are. A bad pointer is the kernel's to refuse, so none is read before success. */
#define IN_BUFFER &(struct iovec){(void *)data, size}, 1
#define IN_VECTOR parts, (size_t)count
#define IN_MESSAGE length > 0 ? message->msg_iov : NULL, length > 0 ? message->msg_iovlen : 0
#define OUT_OF_SIGHT NULL, 0

#define HOOK_TRANSFER(direction, name, parameters, arguments, place, flags)                        \
    ZP_HOOK_IF(ZP_##direction == ZP_RECEIVING || IS_WATCHED(fd), ssize_t, name, parameters,        \
               arguments) {                                                                        \
        if (ZP_##direction == ZP_RECEIVING && likely(!IS_WATCHED(fd))) {                           \
            ssize_t unwatched_length = ZP_NEXT(name) arguments;                                    \
            zp_history_wake();                                                                     \
            return unwatched_length;                                                               \
        }                                                                                          \
        transfer begun = begin_transfer(#name, fd, ZP_##direction);                                \
        ssize_t length = ZP_NEXT(name) arguments;                                                  \
        end_transfer(&begun, length, place, flags);                                                \
        return length;                                                                             \
    }

HOOK_TRANSFER(RECEIVING, read, (int fd, void *data, size_t size), (fd, data, size), IN_BUFFER, 0)
HOOK_TRANSFER(RECEIVING, __read_chk, (int fd, void *data, size_t size, size_t room),
              (fd, data, size, room), IN_BUFFER, 0)
HOOK_TRANSFER(RECEIVING, readv, (int fd, const struct iovec *parts, int count), (fd, parts, count),
              IN_VECTOR, 0)
HOOK_TRANSFER(RECEIVING, recv, (int fd, void *data, size_t size, int flags),
              (fd, data, size, flags), IN_BUFFER, flags)
HOOK_TRANSFER(RECEIVING, __recv_chk, (int fd, void *data, size_t size, size_t room, int flags),
              (fd, data, size, room, flags), IN_BUFFER, flags)
HOOK_TRANSFER(RECEIVING, recvfrom,
              (int fd, void *data, size_t size, int flags, void *peer, socklen_t *peer_size),
              (fd, data, size, flags, peer, peer_size), IN_BUFFER, flags)
HOOK_TRANSFER(RECEIVING, __recvfrom_chk,
              (int fd, void *data, size_t size, size_t room, int flags, void *peer,
               socklen_t *peer_size),
              (fd, data, size, room, flags, peer, peer_size), IN_BUFFER, flags)
HOOK_TRANSFER(RECEIVING, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags),
              IN_MESSAGE, flags)

HOOK_TRANSFER(SENDING, write, (int fd, const void *data, size_t size), (fd, data, size), IN_BUFFER,
              0)
HOOK_TRANSFER(SENDING, writev, (int fd, const struct iovec *parts, int count), (fd, parts, count),
              IN_VECTOR, 0)
HOOK_TRANSFER(SENDING, send, (int fd, const void *data, size_t size, int flags),
              (fd, data, size, flags), IN_BUFFER, flags &MSG_OOB)
HOOK_TRANSFER(SENDING, sendto,
              (int fd, const void *data, size_t size, int flags, const void *peer,
               socklen_t peer_size),
              (fd, data, size, flags, peer, peer_size), IN_BUFFER, flags &MSG_OOB)
HOOK_TRANSFER(SENDING, sendmsg, (int fd, const struct msghdr *message, int flags),
              (fd, message, flags), IN_MESSAGE, flags &MSG_OOB)
HOOK_TRANSFER(SENDING, sendfile, (int fd, int source, off_t *offset, size_t size),
              (fd, source, offset, size), OUT_OF_SIGHT, 0)
HOOK_TRANSFER(SENDING, sendfile64, (int fd, int source, off_t *offset, size_t size),
              (fd, source, offset, size), OUT_OF_SIGHT, 0)

/* One of its ends is a pipe, so at most one is a connection. */
ZP_HOOK_IF(IS_WATCHED(from) || IS_WATCHED(to), ssize_t, splice,
           (int from, off_t *from_offset, int to, off_t *to_offset, size_t size, unsigned flags),
           (from, from_offset, to, to_offset, size, flags)) {
    transfer begun = zp_connection_of(from) ? begin_transfer("splice", from, ZP_RECEIVING)
                                            : begin_transfer("splice", to, ZP_SENDING);
    ssize_t length = ZP_NEXT(splice)(from, from_offset, to, to_offset, size, flags);
    end_transfer(&begun, length, OUT_OF_SIGHT, 0);
    return length;
}

/* dprintf writes inside libc, so its text is formatted a second time to be seen. */
static void end_printing(const transfer *begun, int length, const char *format, va_list values) {
    char usual[512], *data = NULL;
    size_t size = begun->connection && length > 0 ? (size_t)length + 1 : 0;
    if (size) data = size <= sizeof usual ? usual : zp_scratch_take(size);
    bool is_seen = data && vsnprintf(data, size, format, values) == length;
    end_transfer(begun, length, is_seen ? &(struct iovec){data, size} : NULL, is_seen, 0);
    if (data && data != usual) zp_scratch_return(data, size);
}

#define HOOK_PRINT(name, parameters, arguments)                                                    \
    ZP_HOOK_IF(IS_WATCHED(fd), int, name, parameters, arguments) {                                 \
        va_list again;                                                                             \
        va_copy(again, values);                                                                    \
        transfer begun = begin_transfer("dprintf", fd, ZP_SENDING);                                \
        int length = ZP_NEXT(name) arguments, host_errno = errno;                                  \
        end_printing(&begun, length, format, again);                                               \
        errno = host_errno;                                                                        \
        va_end(again);                                                                             \
        return length;                                                                             \
    }

HOOK_PRINT(vdprintf, (int fd, const char *format, va_list values), (fd, format, values))
HOOK_PRINT(__vdprintf_chk, (int fd, int level, const char *format, va_list values),
           (fd, level, format, values))

#define HOOK_PRINT_LIST(name, parameters, call)                                                    \
    ZP_REPLACE(int, name, parameters) {                                                            \
        va_list values;                                                                            \
        va_start(values, format);                                                                  \
        int length = call;                                                                         \
        va_end(values);                                                                            \
        return length;                                                                             \
    }

HOOK_PRINT_LIST(dprintf, (int fd, const char *format, ...), zp_hook_vdprintf(fd, format, values))
HOOK_PRINT_LIST(__dprintf_chk, (int fd, int level, const char *format, ...),
                zp_hook___vdprintf_chk(fd, level, format, values))
