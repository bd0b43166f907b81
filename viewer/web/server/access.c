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
#include "web/server/peer.h"

#define RANDOM_TOKEN_BYTES 16
#define FEWEST_TOKEN_CHARACTERS 16
/* Those of a bearer token, by RFC 6750. */
#define TOKEN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~+/="

static bool is_localhost(const char *name) {
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "127.0.0.1") == 0 ||
           strcmp(name, "::1") == 0;
}

static bool make_token(char *token, ecoprof_error *error) {
    unsigned char random[RANDOM_TOKEN_BYTES];
    if (getentropy(random, sizeof random) != 0)
        return ecoprof_fail(error, "cannot make a token: %s; give one with --token-file",
                            strerror(errno));
    for (size_t i = 0; i < sizeof random; i++) snprintf(token + 2 * i, 3, "%02x", random[i]);
    return true;
}

static bool read_token(const char *path, char *token, ecoprof_error *error) {
    char text[2 * ZP_TOKEN_MOST_CHARACTERS] = "";
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(text, 1, sizeof text - 1, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;
    if (file) fclose(file);
    if (cause)
        return ecoprof_fail(error, "cannot read the token in %s: %s; choose another --token-file",
                            path, strerror(cause));
    size_t length = strspn(text, TOKEN_CHARACTERS);
    if (length < FEWEST_TOKEN_CHARACTERS || length > ZP_TOKEN_MOST_CHARACTERS ||
        length + strspn(text + length, " \t\r\n") != size)
        return ecoprof_fail(
            error,
            "%s must hold one token of %d to %d letters, digits or -._~+/=; make one "
            "with `openssl rand -hex 16`",
            path, FEWEST_TOKEN_CHARACTERS, ZP_TOKEN_MOST_CHARACTERS);
    memcpy(token, text, length);
    return true;
}

bool zp_access_create(zp_access *access, const char *host, const char *token_file,
                      ecoprof_error *error) {
    *access = (zp_access){.host = host, .is_local = is_localhost(host)};
    if (gethostname(access->machine, sizeof access->machine - 1) != 0) access->machine[0] = '\0';
    return token_file ? read_token(token_file, access->token, error)
                      : make_token(access->token, error);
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
    return !access->is_local &&
           (strcasecmp(name, access->host) == 0 || strcasecmp(name, access->machine) == 0 ||
            inet_pton(AF_INET, name, &address) == 1 || inet_pton(AF_INET6, name, &address) == 1);
}

static bool is_same_origin(zp_credentials request) {
    static const char scheme[] = "http://";
    return zp_starts_with(request.origin, scheme) &&
           strcasecmp(request.origin + strlen(scheme), request.host) == 0;
}

/* Takes the same time wherever a guess goes wrong. In an address, a + is read as a space. */
bool zp_access_is_token(const zp_access *access, const char *guess) {
    if (!guess || strlen(guess) != strlen(access->token)) return false;
    unsigned difference = 0;
    for (size_t i = 0; guess[i]; i++)
        difference |= (guess[i] == ' ' ? '+' : guess[i]) ^ access->token[i];
    return difference == 0;
}

static bool bears_token(const zp_access *access, const char *authorization) {
    static const char scheme[] = "Bearer ";
    return authorization && strncasecmp(authorization, scheme, strlen(scheme)) == 0 &&
           zp_access_is_token(access, authorization + strlen(scheme));
}

const char *zp_access_refusal(const zp_access *access, zp_credentials request) {
    /* A collector may know this machine by any name, and no browser adds this header by itself. */
    if (bears_token(access, request.authorization)) return NULL;
    if (!is_our_host(access, request.host))
        return "This is not the server's name. Open the address that zprof ui printed, or start it "
               "with this name as its --host.";
    if (request.origin && !is_same_origin(request))
        return "Another site may not read these profiles.";
    if (zp_access_is_token(access, request.token)) return NULL;
    if (!access->is_local)
        return "The token is missing or wrong. Open the whole address that zprof ui printed.";
    if (zp_peer_is_our_user(request.socket)) return NULL;
    return "Only the user who started zprof ui is let in without its token. Open the address with "
           "the token, which it printed for other users.";
}

char *zp_access_url(const zp_access *access, unsigned port) {
    bool is_any = strcmp(access->host, "0.0.0.0") == 0 || strcmp(access->host, "::") == 0;
    const char *name = is_any && access->machine[0] ? access->machine : access->host;
    bool needs_brackets = strchr(name, ':') != NULL;
    return zp_format("http://%s%s%s:%u/debug?token=%s", needs_brackets ? "[" : "", name,
                     needs_brackets ? "]" : "", port, access->token);
}
