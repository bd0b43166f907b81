/* The web server of `zprof ui`. It answers two kinds of GET, from memory:
 *
 *   /debug                    the page
 *   /debug/data/NAME?edition=N   a part; "index" looks for new profiles and tells the edition
 *
 * For a running process it also takes POST /debug/control/COMMAND, and answers with two lines: the
 * state of the process, and what went wrong if anything did. scrape.h has /debug/pprof/. */
#ifndef ZP_WEB_SERVER_SERVER_H
#define ZP_WEB_SERVER_SERVER_H

#include "web/server/source.h"

#define ZP_SERVER_DEFAULT_HOST "localhost"
#define ZP_SERVER_DEFAULT_PORT 1337

typedef struct zp_server zp_server;

typedef struct {
    const char *host;
    unsigned port;          /* 0 is any free one */
    const char *token_file; /* NULL for a random token */
} zp_server_options;

/* Returns NULL on failure. */
zp_server *zp_server_start(zp_server_options options, zp_profile_source source,
                           ecoprof_error *error);

/* The page's address, which ends with "?token=" and the token. */
const char *zp_server_url(const zp_server *server);
/* Whether the user who started it needs no token. */
bool zp_server_admits_owner(const zp_server *server);

/* Answers what has been asked, and waits up to `wait_ms` if that is nothing. */
void zp_server_run(zp_server *server, int wait_ms);

void zp_server_stop(zp_server *server);

#endif
