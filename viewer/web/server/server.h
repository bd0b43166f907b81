/* The web server of `zprof ui`. It answers two kinds of GET, from memory, on one thread of its own:
 *
 *   /debug                    the page
 *   /debug/data/NAME?edition=N   a part; "index" looks for new profiles and tells the edition */
#ifndef ZP_WEB_SERVER_SERVER_H
#define ZP_WEB_SERVER_SERVER_H

#include "web/site.h"

#define ZP_SERVER_DEFAULT_HOST "localhost"
#define ZP_SERVER_DEFAULT_PORT 1337

/* Where the profiles come from: files, or a running process. */
typedef struct {
    /* Called on the server's thread whenever the page loads or reloads its data. Sets `content`,
     * which must last until the next call, and says if it differs from that of the last. */
    bool (*refresh)(void *context, zp_site_content *content);
    void *context;
} zp_profile_source;

typedef struct zp_server zp_server;

/* Port 0 is any free one. Returns NULL on failure. Signals that the caller waits for must be
 * blocked by now, since the server's thread inherits the mask. */
zp_server *zp_server_start(const char *host, unsigned port, zp_profile_source source,
                           ecoprof_error *error);

/* The address to open, with the token if there is one. */
const char *zp_server_url(const zp_server *server);

void zp_server_stop(zp_server *server);

#endif
