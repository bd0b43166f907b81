/* Where accepted sockets come from, and every way in which their descriptors go. */
#include "core/record/recording.h"
#include "features/servers/requests.h"
#include "hooks/blocking.h"

#include <limits.h>
#include <linux/close_range.h>
#include <stdio.h>
#include <sys/socket.h>

#define HOOK_ACCEPT(name, parameters, arguments)                                                   \
    ZP_HOOK(int, name, parameters) {                                                               \
        zp_requests_suspend();                                                                     \
        int fd = ZP_WAITING(#name, ZP_WAIT_IDLE, ZP_NEXT(name) arguments);                         \
        if (fd >= 0) zp_connection_accept(listener, fd);                                           \
        return fd;                                                                                 \
    }

HOOK_ACCEPT(accept, (int listener, void *peer, socklen_t *size), (listener, peer, size))
HOOK_ACCEPT(accept4, (int listener, void *peer, socklen_t *size, int flags),
            (listener, peer, size, flags))

ZP_HOOK_BLOCKING(IO, int, connect, (int fd, const void *peer, socklen_t size), (fd, peer, size))

ZP_HOOK_IF(zp_has_connections, int, shutdown, (int fd, int how), (fd, how)) {
    zp_connection *connection = zp_connection_of(fd);
    if (connection && how != SHUT_RD) zp_connection_stop_sending(connection);
    return ZP_NEXT(shutdown)(fd, how);
}

static void forget(int fd) {
    zp_connections_close((unsigned)fd, (unsigned)fd);
}

ZP_HOOK_IF(zp_has_connections, int, close, (int fd), (fd)) {
    forget(fd);
    return ZP_NEXT(close)(fd);
}

ZP_HOOK_IF(zp_has_connections, int, close_range, (unsigned first, unsigned last, int flags),
           (first, last, flags)) {
    if (!((unsigned)flags & CLOSE_RANGE_CLOEXEC)) zp_connections_close(first, last);
    return ZP_NEXT(close_range)(first, last, flags);
}

ZP_HOOK(void, closefrom, (int first)) {
    if (zp_has_connections) zp_connections_close((unsigned)first, UINT_MAX);
    ZP_NEXT(closefrom)(first);
}

static int note_copy(int original, int copy) {
    if (copy < 0 || copy == original) return copy;
    forget(copy);
    if (zp_connection_of(original)) zp_connection_accept(-1, copy);
    return copy;
}

ZP_HOOK_IF(zp_has_connections, int, dup, (int fd), (fd)) {
    return note_copy(fd, ZP_NEXT(dup)(fd));
}

ZP_HOOK_IF(zp_has_connections, int, dup2, (int fd, int copy), (fd, copy)) {
    return note_copy(fd, ZP_NEXT(dup2)(fd, copy));
}

ZP_HOOK_IF(zp_has_connections, int, dup3, (int fd, int copy, int flags), (fd, copy, flags)) {
    return note_copy(fd, ZP_NEXT(dup3)(fd, copy, flags));
}

/* A stream reads, writes and closes inside libc, where no hook sees it. */
ZP_HOOK_IF(zp_has_connections, FILE *, fdopen, (int fd, const char *mode), (fd, mode)) {
    if (zp_connection_of(fd) && zp_thread_recording()) zp_count_loss(ZP_LOSS_CONNECTIONS_IN_STDIO);
    forget(fd);
    return ZP_NEXT(fdopen)(fd, mode);
}
