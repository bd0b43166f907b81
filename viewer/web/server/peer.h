/* Which user is at the other end of a connection within this machine. */
#ifndef ZP_WEB_SERVER_PEER_H
#define ZP_WEB_SERVER_PEER_H

#include <stdbool.h>

/* Whether the user who runs zprof owns the other end of a TCP socket. It is false whenever the
 * kernel does not say so. */
bool zp_peer_is_our_user(int connection);

#endif
