/* HTTP requests, as seen in the bytes that pass through accepted sockets.
 *
 * A request lasts from its first line to the last byte of its response. A thread works for the
 * oldest open request of the connection that it last touched, until it touches another or goes back
 * to waiting for events. That one rule serves a thread for each connection, a pool, and an event
 * loop. Nothing here blocks for long, fails, or changes errno. */
#ifndef ZP_AGENT_REQUESTS_H
#define ZP_AGENT_REQUESTS_H

#include "core/process/thread.h"

#include <sys/uio.h>

typedef struct zp_connection zp_connection;

typedef enum { ZP_RECEIVING, ZP_SENDING } zp_direction;

/* False until the first accept, and so for good in most programs. */
ZP_INTERNAL bool zp_has_connections;

bool zp_requests_start(void);
void zp_requests_enrol(zp_thread *thread);
void zp_requests_end_thread(zp_thread *thread);

/* The connection that is being followed on a descriptor, or NULL. */
zp_connection *zp_connection_of(int fd);

/* Whether the program has accepted on the descriptor, or accepted it. */
bool zp_is_server_socket(int fd);

/* `listener` is -1 for a copy of a descriptor. */
void zp_connection_accept(int listener, int fd);

/* Call before the descriptors from `first` to `last` are closed. */
void zp_connections_close(unsigned first, unsigned last);

/* The program has shut the socket down for sending. */
void zp_connection_stop_sending(zp_connection *connection);

/* Call before a transfer. Returns whether a request is under way. */
bool zp_connection_touch(zp_connection *connection);

/* Call after one: `length` bytes from the start of `parts`, or with NULL from out of sight. */
void zp_connection_transfer(zp_connection *connection, zp_direction direction,
                            const struct iovec *parts, size_t part_count, size_t length);

/* The calling thread no longer works for a connection. */
void zp_requests_suspend(void);

/* A thread that is about to start works for its creator's request, until that request ends. */
void zp_requests_share(zp_thread *creator, zp_thread *created);

#endif
