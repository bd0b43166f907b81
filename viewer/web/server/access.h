/* Who may read the profiles. On the default host that is the user who started the server, and
 * anyone who has the token. On any other host it is only those with the token. No other site that
 * their browser has open gets in: the Host header defeats DNS rebinding, and Origin defeats
 * scripts. */
#ifndef ZP_WEB_SERVER_ACCESS_H
#define ZP_WEB_SERVER_ACCESS_H

#include <ecoprof.h>

#define ZP_TOKEN_MOST_CHARACTERS 512

typedef struct {
    const char *host; /* as the user gave it */
    bool is_local;
    char token[ZP_TOKEN_MOST_CHARACTERS + 1];
    char machine[256]; /* this machine's name */
} zp_access;

typedef struct {
    /* What a request says of itself: three headers and a parameter. Each is NULL if it is absent.
     */
    const char *host, *origin, *authorization, *token;
    int socket;
} zp_credentials;

/* The token is the line in `token_file`, or random if that is NULL. */
bool zp_access_create(zp_access *access, const char *host, const char *token_file,
                      ecoprof_error *error);

/* Returns why the request is refused, or NULL. */
const char *zp_access_refusal(const zp_access *access, zp_credentials request);

bool zp_access_is_token(const zp_access *access, const char *guess);

/* The page's address with the token, for free(). */
char *zp_access_url(const zp_access *access, unsigned port);

#endif
