/* Waits for descriptors. An event loop's is idle time, and ends the thread's work for a request.
 * A wait for one descriptor is I/O, as when a request waits for its database. */
#include "core/signal/signal.h"
#include "features/servers/requests.h"
#include "hooks/blocking.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#define IS_WATCHED (zp_waits_are_on || zp_has_connections)
#define MAY_SLEEP(timeout) _Generic(timeout, int : (timeout) != 0, default : true)
#define FIRST_OF(first, ...) first
#define MANY (-1)

typedef const struct timespec *duration;

/* A bad pointer is the kernel's to refuse. */
static bool can_read(const void *start, size_t size_bytes) {
    uintptr_t first = (uintptr_t)start, last = first + size_bytes - 1;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    const zp_thread *thread = zp_self;
    bool is_on_stack = thread && thread->stack_low <= here && here <= first && first <= last &&
                       last < thread->stack_high;
    return is_on_stack || (zp_is_readable(first) && zp_is_readable(last));
}

/* Each of these two returns the only descriptor that is waited for, or else MANY. */

static int only_polled(const struct pollfd *fds, nfds_t count) {
    return count == 1 && can_read(fds, sizeof *fds) && fds->fd >= 0 ? fds->fd : MANY;
}

static int only_selected(int limit, const fd_set *readers, const fd_set *writers) {
    if (limit <= 0 || limit > FD_SETSIZE) return MANY;
    size_t word_count = ((size_t)limit + NFDBITS - 1) / NFDBITS;
    const fd_set *sets[] = {readers, writers};
    int only = MANY;
    for (size_t i = 0; i < 2; i++) {
        if (!sets[i]) continue;
        if (!can_read(sets[i], word_count * sizeof(fd_mask))) return MANY;
        for (int fd = 0; fd < limit; fd++) {
            if (!FD_ISSET(fd, sets[i]) || fd == only) continue;
            if (only != MANY) return MANY;
            only = fd;
        }
    }
    return only;
}

static zp_wait_kind begin_polling(int only) {
    zp_connection *connection = zp_connection_of(only);
    if (connection) return zp_connection_touch(connection) ? ZP_WAIT_IO : ZP_WAIT_IDLE;
    if (only != MANY && !zp_is_server_socket(only)) return ZP_WAIT_IO;
    zp_requests_suspend();
    return ZP_WAIT_IDLE;
}

/* With no descriptor at all, the call is a sleep, and its request goes on. */
#define HOOK_POLL(name, system_call, parameters, arguments, has_any, only, mask)                   \
    ZP_HOOK_IF(IS_WATCHED || (ZP_NEXT_IS_LIBC(name) && MAY_SLEEP(timeout)), int, name, parameters, \
               arguments) {                                                                        \
        zp_wait_kind kind = IS_WATCHED && (has_any) ? begin_polling(only) : ZP_WAIT_IDLE;          \
        bool is_held = zp_signal_begin_wait_under(mask);                                           \
        int result = zp_waits_are_on                                                               \
                         ? ZP_WAITING(#name, kind,                                                 \
                                      ZP_RESUMABLE(system_call, FIRST_OF arguments,                \
                                                   ZP_NEXT(name) arguments))                       \
                         : ZP_RESUMABLE(system_call, FIRST_OF arguments, ZP_NEXT(name) arguments); \
        if (is_held) zp_signal_end_wait();                                                         \
        return result;                                                                             \
    }

HOOK_POLL(poll, ZP_SYS_POLL, (struct pollfd * fds, nfds_t count, int timeout),
          (fds, count, timeout), count, only_polled(fds, count), NULL)
HOOK_POLL(__poll_chk, ZP_SYS_POLL, (struct pollfd * fds, nfds_t count, int timeout, size_t room),
          (fds, count, timeout, room), count, only_polled(fds, count), NULL)
HOOK_POLL(ppoll, SYS_ppoll,
          (struct pollfd * fds, nfds_t count, duration timeout, const sigset_t *mask),
          (fds, count, timeout, mask), count, only_polled(fds, count), mask)
HOOK_POLL(__ppoll_chk, SYS_ppoll,
          (struct pollfd * fds, nfds_t count, duration timeout, const sigset_t *mask, size_t room),
          (fds, count, timeout, mask, room), count, only_polled(fds, count), mask)
HOOK_POLL(select, SYS_pselect6,
          (int limit, fd_set *readers, fd_set *writers, fd_set *others, struct timeval *timeout),
          (limit, readers, writers, others, timeout), limit, only_selected(limit, readers, writers),
          NULL)
HOOK_POLL(pselect, SYS_pselect6,
          (int limit, fd_set *readers, fd_set *writers, fd_set *others, duration timeout,
           const sigset_t *mask),
          (limit, readers, writers, others, timeout, mask), limit,
          only_selected(limit, readers, writers), mask)
HOOK_POLL(epoll_wait, ZP_SYS_EPOLL_WAIT,
          (int fd, struct epoll_event *events, int room, int timeout), (fd, events, room, timeout),
          true, MANY, NULL)
HOOK_POLL(epoll_pwait, SYS_epoll_pwait,
          (int fd, struct epoll_event *events, int room, int timeout, const sigset_t *mask),
          (fd, events, room, timeout, mask), true, MANY, mask)
HOOK_POLL(epoll_pwait2, SYS_epoll_pwait2,
          (int fd, struct epoll_event *events, int room, duration timeout, const sigset_t *mask),
          (fd, events, room, timeout, mask), true, MANY, mask)
