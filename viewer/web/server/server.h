/* The web server of `zprof ui`. It answers two kinds of GET, from memory, on one thread of its own:
 *
 *   /debug                    the page
 *   /debug/data/NAME?edition=N   a part; "index" looks for new profiles and tells the edition
 *
 * For a running process it also takes POST /debug/control/COMMAND, and answers with two lines: the
 * state of the process, and what went wrong if anything did. */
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
    /* NULL for files. Carries out a command, and returns the state of the process in words, or NULL
     * if there is no such command. A failure fills `error`. `title` may be NULL. */
    const char *(*control)(void *context, const char *command, const char *title,
                           ecoprof_error *error);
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
