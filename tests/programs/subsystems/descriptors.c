/* Requests are found only on accepted sockets, for as long as their descriptors are theirs, and
 * only in bytes that were really taken.
 * routes: plugin preload
 * cflags: -D_FORTIFY_SOURCE=2
 * expect: {r["route"]: (r["count"], r["statuses"]) for r in report()["routes"]} == {
 *     "GET /peeked": (1, {"200": 1}), "GET /copied": (1, {"200": 1}), "GET /dropped": (1, {}),
 *     "GET /unsized": (1, {"200": 1}), "PUT /upload": (1, {"201": 1}), "GET /chat": (1, {"101": 1}),
 *     "GET /spawns": (1, {"200": 1}), "POST /discards": (1, {"200": 1})}
 * expect: warns("1 accepted connections went to fdopen")
 * expect: [r["route"] for r in children()[0].report()["routes"]] == ["GET /child"]
 */
#include "loopback.h"

#include <sys/syscall.h>

static void peeks(void) {
    ends ends = connect_to_self();
    char bytes[256];
    size_t length = strlen(GET("/peeked"));
    REQUIRE(write(ends.client, GET("/peeked"), length) > 0);
    REQUIRE(recv(ends.server, bytes, length, MSG_PEEK | MSG_WAITALL) > 0);
    TIMES((long)length) REQUIRE(read(ends.server, bytes, *KEEP(&(size_t){1})) == 1);
    errno = EDOM;
    ANSWER(ends, OK);
    REQUIRE(errno == EDOM);
    REQUIRE(sendmsg(ends.server, KEEP((struct msghdr *)8), 0) == -1 && errno == EFAULT);

    ASK(ends, "POST /discards HTTP/1.1\r\nContent-Length: 5\r\n\r\n");
    REQUIRE(write(ends.client, "12345", 5) == 5);
    REQUIRE(recv(ends.server, KEEP((char *)NULL), 5, MSG_TRUNC | MSG_WAITALL) == 5);
    ANSWER(ends, OK);
}

/* However the descriptor goes, a pipe that gets its number is no connection. */
static void reuses(int way) {
    int pipes[2];
    REQUIRE(pipe(pipes) == 0);
    int fd = connect_to_self().server;
    if (way == 0) close(fd);
    if (way == 1) syscall(SYS_close, fd);
    if (way == 2) close_range(fd, fd, 0);
    if (way == 3) fclose(fdopen(fd, "r"));
    REQUIRE((way == 4 ? dup2(pipes[0], fd) : fcntl(pipes[0], F_DUPFD, fd)) == fd);
    char bytes[256];
    REQUIRE(write(pipes[1], GET("/piped"), strlen(GET("/piped"))) == read(fd, bytes, sizeof bytes));
}

static void ends_oddly(void) {
    ends ends = connect_to_self();
    ASK(ends, "PUT /upload HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
    ANSWER(ends, "HTTP/1.1 100 Continue\r\n\r\n");
    ASK(ends, "hi");
    ANSWER(ends, "HTTP/1.1 201 Created\r\nContent-Length: 0\r\n\r\n");
    ASK(ends, GET("/chat"));
    ANSWER(ends, "HTTP/1.1 101 Switching Protocols\r\n\r\n");
    ASK(ends, GET("/in-another-protocol"));

    ends = connect_to_self();
    ASK(ends, GET("/unsized") GET("/dropped"));
    ANSWER(ends, "HTTP/1.0 200 OK\r\n\r\n" OK);
    close(ends.server);
}

static void hands_over(void) {
    ends ends = connect_to_self();
    int original = ends.server;
    ends.server = dup(original), close(original);
    ASK(ends, GET("/copied")), ANSWER(ends, OK);

    ASK(ends, GET("/spawns"));
    if (vfork() == 0) close(ends.server), _exit(0); /* NOLINT: as language runtimes do */
    REAP();
    ANSWER(ends, OK);
    if (fork() == 0) ASK(ends, GET("/child")), ANSWER(ends, OK), exit(0);
    REAP();
}

int main(void) {
    peeks(), ends_oddly(), hands_over();
    TIMES(5) reuses((int)i);
}
