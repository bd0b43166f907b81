/* The port in Host is not checked, so that a tunnel such as `ssh -L 8000:localhost:1337` works. */
#include "web/server/access.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <unistd.h>

#include "containers/array.h"
#include "containers/strings.h"

static bool is_localhost(const char *name) {
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "127.0.0.1") == 0 ||
           strcmp(name, "::1") == 0;
}

bool zp_access_create(zp_access *access, const char *host, ecoprof_error *error) {
    *access = (zp_access){.host = host};
    if (is_localhost(host)) return true;
    unsigned char random[ZP_TOKEN_BYTES];
    if (getentropy(random, sizeof random) != 0)
        return ecoprof_fail(error, "cannot make a token: %s; leave out --host", strerror(errno));
    for (size_t i = 0; i < sizeof random; i++)
        snprintf(access->token + 2 * i, 3, "%02x", random[i]);
    if (gethostname(access->machine, sizeof access->machine - 1) != 0) access->machine[0] = '\0';
    return true;
}

/* Takes the name out of "name", "name:port" or "[address]:port". */
static bool parse_host(const char *header, char *name, size_t size) {
    bool is_bracketed = header[0] == '[';
    const char *start = header + is_bracketed;
    size_t length = strcspn(start, is_bracketed ? "]" : ":");
    const char *rest = start + length;
    if (length == 0 || length >= size || (is_bracketed && *rest++ != ']')) return false;
    snprintf(name, size, "%.*s", (int)length, start);
    return *rest == '\0' || (*rest == ':' && rest[1 + strspn(rest + 1, "0123456789")] == '\0');
}

static bool is_our_host(const zp_access *access, const char *header) {
    char name[256];
    struct in6_addr address;
    if (!header || !parse_host(header, name, sizeof name)) return false;
    if (is_localhost(name)) return true;
    /* Only a name can be rebound, so with a token any address in digits will do. */
    return access->token[0] &&
           (strcasecmp(name, access->host) == 0 || strcasecmp(name, access->machine) == 0 ||
            inet_pton(AF_INET, name, &address) == 1 || inet_pton(AF_INET6, name, &address) == 1);
}

static bool is_same_origin(zp_credentials request) {
    static const char scheme[] = "http://";
    return zp_starts_with(request.origin, scheme) &&
           strcasecmp(request.origin + strlen(scheme), request.host) == 0;
}

/* Takes the same time wherever a guess goes wrong. */
static bool is_token(const zp_access *access, const char *guess) {
    if (!guess || strlen(guess) != strlen(access->token)) return false;
    unsigned difference = 0;
    for (size_t i = 0; guess[i]; i++) difference |= guess[i] ^ access->token[i];
    return difference == 0;
}

const char *zp_access_refusal(const zp_access *access, zp_credentials request) {
    if (!is_our_host(access, request.host))
        return "This is not the server's name. Open the address that zprof ui printed, or start it "
               "with this name as its --host.";
    if (request.origin && !is_same_origin(request))
        return "Another site may not read these profiles.";
    if (access->token[0] && !is_token(access, request.token))
        return "The token is missing or wrong. Open the whole address that zprof ui printed.";
    return NULL;
}

char *zp_access_url(const zp_access *access, unsigned port) {
    bool is_any = strcmp(access->host, "0.0.0.0") == 0 || strcmp(access->host, "::") == 0;
    const char *name = is_any && access->machine[0] ? access->machine : access->host;
    bool needs_brackets = strchr(name, ':') != NULL;
    return zp_format("http://%s%s%s:%u/debug%s%s", needs_brackets ? "[" : "", name,
                     needs_brackets ? "]" : "", port, access->token[0] ? "?token=" : "",
                     access->token);
}
