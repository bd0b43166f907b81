/* Listens on the first address that a host's name has. */
#include "web/server/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

static void explain(int cause, const char *host, unsigned port, ecoprof_error *error) {
    if (cause == EADDRINUSE)
        ecoprof_fail(error,
                     "port %u is in use on %s, perhaps by another zprof ui; choose another with "
                     "--port N, or any free one with --port 0",
                     port, host);
    else if (cause == EADDRNOTAVAIL)
        ecoprof_fail(error, "%s is not an address of this machine; choose another --host", host);
    else
        ecoprof_fail(error, "cannot listen on port %u of %s: %s; choose another --port or --host",
                     port, host, strerror(cause));
}

static int open_socket(const struct addrinfo *address, unsigned *port) {
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0) return -1;
    struct sockaddr_in6 bound = {0}; /* its port lies where that of IPv4 does */
    socklen_t size = sizeof bound;
    if (setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(descriptor, SOMAXCONN) == 0 &&
        getsockname(descriptor, (struct sockaddr *)&bound, &size) == 0) {
        *port = ntohs(bound.sin6_port);
        return descriptor;
    }
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

int zp_listen(const char *host, unsigned *port, ecoprof_error *error) {
    /* No token guards "localhost", so no resolver may say what it means. */
    const char *name = strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    char service[16];
    snprintf(service, sizeof service, "%u", *port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *addresses;
    int code = getaddrinfo(name, service, &hints, &addresses);
    if (code != 0) {
        ecoprof_fail(error, "cannot find the host '%s': %s; give --host an address of this machine",
                     host, gai_strerror(code));
        return -1;
    }
    int descriptor = open_socket(addresses, port);
    if (descriptor < 0) explain(errno, host, *port, error);
    freeaddrinfo(addresses);
    return descriptor;
}
