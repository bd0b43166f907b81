/* The server's socket. It is opened here, not by the library, so that a failure has a cause. */
#ifndef ZP_WEB_SERVER_LISTENER_H
#define ZP_WEB_SERVER_LISTENER_H

#include <ecoprof.h>

/* Returns a listening descriptor, or -1. A `*port` of 0 becomes the one that was free. */
int zp_listen(const char *host, unsigned *port, ecoprof_error *error);

#endif
