/* Who may read the profiles. On the default host that is anyone on this machine, but no other site
 * that their browser has open: the Host header defeats DNS rebinding, and Origin defeats scripts.
 * On any other host a request also needs a random token. */
#ifndef ZP_WEB_SERVER_ACCESS_H
#define ZP_WEB_SERVER_ACCESS_H

#include <ecoprof.h>

#define ZP_TOKEN_BYTES 16

typedef struct {
    const char *host;                   /* as the user gave it */
    char token[2 * ZP_TOKEN_BYTES + 1]; /* empty if none is needed */
    char machine[256];                  /* this machine's name */
} zp_access;

/* What a request says of itself. Each is NULL if it is absent. */
typedef struct {
    const char *host, *origin, *token;
} zp_credentials;

bool zp_access_create(zp_access *access, const char *host, ecoprof_error *error);

/* Returns why the request is refused, or NULL. */
const char *zp_access_refusal(const zp_access *access, zp_credentials request);

/* The page's address, for free(). */
char *zp_access_url(const zp_access *access, unsigned port);

#endif
