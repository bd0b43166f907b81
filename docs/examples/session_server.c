/* A small HTTP server whose memory grows: docs/live.md finds out why. Each request logs a user in,
 * and out again. It listens on 127.0.0.1, at a free port that it prints. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

struct session {
    struct session *next;
    char user[64];
    char cart[2000];
};

struct visit {
    struct session *session;
    char request[1024];
};

static struct { struct session *active, *expired; } sessions;

static struct session *log_in(const char *user) {
    struct session *session = calloc(1, sizeof *session);
    if (!session) abort();
    snprintf(session->user, sizeof session->user, "%s", user);
    session->next = sessions.active;
    return sessions.active = session;
}

static void log_out(struct session *session) {
    sessions.active = session->next;
    session->next = sessions.expired;
    sessions.expired = session;
}

static void serve(int client) {
    struct visit *visit = calloc(1, sizeof *visit);
    char user[64];
    if (visit && read(client, visit->request, sizeof visit->request - 1) > 0 &&
        sscanf(visit->request, "GET /%63s", user) == 1) {
        visit->session = log_in(user);
        dprintf(client, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %zu\r\n\r\n%s\n",
                strlen(user) + 1, visit->session->user);
        log_out(visit->session);
    }
    free(visit);
}

int main(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0), events = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    if (bind(listener, (struct sockaddr *)&address, length) != 0 || listen(listener, 64) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &length) != 0 ||
        epoll_ctl(events, EPOLL_CTL_ADD, listener, &event) != 0) {
        perror("cannot listen");
        return 1;
    }
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    while (epoll_wait(events, &event, 1, -1) == 1) {
        int client = accept(listener, NULL, NULL);
        if (client < 0) continue;
        serve(client);
        close(client);
    }
    perror("epoll_wait");
    return 1;
}
