/* A web server with one thread, no library and keep-alive. It prints its port on loopback.
 *
 *   /users/N  3 allocations and a query    /spin  30 ms of CPU     /file    answers by sendfile
 *   /held     waits for a /release         /hello only answers     /chunks  answers in chunks */
#include "loopback.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

#define FD_LIMIT 256
#define BUFFER_BYTES 16384

static struct {
    char bytes[BUFFER_BYTES + 1];
    size_t length, body_left;
} inputs[FD_LIMIT];
static sqlite3 *database;
static int held_fd = -1;

static void answer(int fd, int status, const char *body) {
    char head[128];
    int length = snprintf(head, sizeof head, "HTTP/1.1 %d X\r\nContent-Length: %zu\r\n\r\n", status,
                          strlen(body));
    writev(fd, (struct iovec[]){{head, (size_t)length}, {(void *)body, strlen(body)}}, 2);
}

FRAME void show_user(int fd, const char *id) {
    CHURN(3, 100);
    char sql[256];
    sqlite3_snprintf(sizeof sql, sql, "select %d, '%.100q'", (int)strtol(id, NULL, 10), id);
    REQUIRE(sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK);
    answer(fd, 200, "user");
}

FRAME void spin(int fd) {
    SPIN_MS(30);
    answer(fd, 200, "spun");
}

static void send_file(int fd) {
    static const char head[] = "HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n";
    int file = open("/proc/self/exe", O_RDONLY);
    send(fd, head, strlen(head), MSG_MORE);
    sendfile(fd, file, NULL, 1000);
    close(file);
}

static void send_chunks(int fd) {
    static const char *const pieces[] = {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n",
                                         "13\r\nHTTP/1.1 500 No\r\n\r\n\r\n", "0\r\n\r\n"};
    TIMES(3) {
        struct iovec part = {(void *)pieces[i], strlen(pieces[i])};
        sendmsg(fd, &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, i < 2 ? MSG_MORE : 0);
    }
}

static bool starts(const char *path, const char *prefix) {
    return strncmp(path, prefix, strlen(prefix)) == 0;
}

static void handle(int fd, const char *path) {
    if (starts(path, "/users/")) return show_user(fd, path + strlen("/users/"));
    if (starts(path, "/spin")) return spin(fd);
    if (starts(path, "/file")) return send_file(fd);
    if (starts(path, "/chunks")) return send_chunks(fd);
    if (starts(path, "/held")) {
        held_fd = fd;
        puts("holding"), fflush(stdout);
    } else if (starts(path, "/release")) {
        answer(held_fd, 202, "held");
        answer(fd, 200, "released");
    } else {
        answer(fd, starts(path, "/hello") ? 200 : 404, "hello");
    }
}

static void consume(int fd, size_t length) {
    inputs[fd].length -= length;
    memmove(inputs[fd].bytes, inputs[fd].bytes + length, inputs[fd].length + 1);
}

/* Returns false when the connection is over. */
static bool serve(int fd) {
    char *bytes = inputs[fd].bytes;
    ssize_t length = read(fd, bytes + inputs[fd].length, BUFFER_BYTES - inputs[fd].length);
    if (length <= 0) return false;
    bytes[inputs[fd].length += (size_t)length] = '\0';
    for (;;) {
        size_t left = inputs[fd].body_left, have = inputs[fd].length;
        inputs[fd].body_left -= left < have ? left : have;
        consume(fd, left < have ? left : have);
        char *end = strstr(bytes, "\r\n\r\n");
        if (!end) return true;
        *end = '\0';
        const char *path = strchr(bytes, ' '), *size = strstr(bytes, "\nContent-Length:");
        if (!path) return answer(fd, 400, "bad"), false;
        if (size) inputs[fd].body_left = strtoul(strchr(size, ':') + 1, NULL, 10);
        handle(fd, path + 1);
        consume(fd, (size_t)(end + 4 - bytes));
    }
}

static void watch(int poller, int fd) {
    REQUIRE(fd >= 0 && fd < FD_LIMIT);
    inputs[fd].length = inputs[fd].body_left = 0;
    epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.fd = fd}});
}

int main(void) {
    signal(SIGPIPE, SIG_IGN);
    REQUIRE(sqlite3_open(":memory:", &database) == SQLITE_OK);
    int port, listener = listen_on_loopback(&port), poller = epoll_create1(0);
    watch(poller, listener);
    printf("%d\n", port), fflush(stdout);
    for (;;) {
        struct epoll_event events[64];
        int count = epoll_wait(poller, events, 64, -1);
        TIMES(count) {
            int fd = events[i].data.fd;
            if (fd == listener)
                watch(poller, accept4(listener, NULL, NULL, 0));
            else if (!serve(fd))
                close(fd);
        }
    }
}
