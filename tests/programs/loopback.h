/* TCP on loopback, for programs that serve requests or play both ends. */
#ifndef ZP_TESTS_LOOPBACK_H
#define ZP_TESTS_LOOPBACK_H

#include "case.h"

#include <arpa/inet.h>

#define GET(path) "GET " path " HTTP/1.1\r\nHost: x\r\n\r\n"
#define OK "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

static inline struct sockaddr_in loopback_address(int port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

/* The kernel chooses the port. */
static inline int listen_on_loopback(int *port) {
    struct sockaddr_in address = loopback_address(0);
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, 128) == 0);
    REQUIRE(getsockname(fd, (struct sockaddr *)&address, &size) == 0);
    *port = ntohs(address.sin_port);
    return fd;
}

typedef struct {
    int client, server;
} ends;

static inline ends connect_to_self(void) {
    static int listener, port;
    if (!port) listener = listen_on_loopback(&port);
    struct sockaddr_in address = loopback_address(port);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    return (ends){client, accept(listener, NULL, NULL)};
}

/* Writes the text at one end, and reads all of it at the other. */
static inline void pass(int from, int to, const char *text) {
    char received[4096];
    ssize_t length = (ssize_t)strlen(text);
    REQUIRE(write(from, text, length) == length);
    REQUIRE(recv(to, received, length, MSG_WAITALL) == length);
}

#define ASK(ends, text) pass((ends).client, (ends).server, text)
#define ANSWER(ends, text) pass((ends).server, (ends).client, text)

#endif
