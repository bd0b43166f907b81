/* TCP has no SO_PEERCRED, so the kernel is asked for the socket whose two ends are the reverse of
 * ours. /proc/net/tcp has the same facts, but is slow to read where there are many connections. */
#include "web/server/peer.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_end;

static void copy_end(const socket_end *end, void *address, __be16 *port) {
    *port = end->v4.sin_port; /* that of IPv6 lies in the same place */
    if (end->any.sa_family == AF_INET)
        memcpy(address, &end->v4.sin_addr, sizeof end->v4.sin_addr);
    else
        memcpy(address, &end->v6.sin6_addr, sizeof end->v6.sin6_addr);
}

static bool find_socket(const socket_end *from, const socket_end *to, struct inet_diag_msg *found) {
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } question = {
        {sizeof question, SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
        {from->any.sa_family, IPPROTO_TCP,
         .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}},
    };
    copy_end(from, question.body.id.idiag_src, &question.body.id.idiag_sport);
    copy_end(to, question.body.id.idiag_dst, &question.body.id.idiag_dport);
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } answer = {0};
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0) return false;
    bool is_answered = send(kernel, &question, sizeof question, 0) == sizeof question &&
                       recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer;
    close(kernel);
    *found = answer.body;
    return is_answered && answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
}

bool zp_peer_is_our_user(int connection) {
    socket_end ours = {0}, theirs = {0};
    struct inet_diag_msg peer;
    if (getsockname(connection, &ours.any, &(socklen_t){sizeof ours}) != 0 ||
        getpeername(connection, &theirs.any, &(socklen_t){sizeof theirs}) != 0 ||
        !find_socket(&theirs, &ours, &peer))
        return false;
    /* A socket that has been closed has no inode, and may seem to be root's. If there is no such
     * socket at all, the kernel may answer with a listener, which has no other end. */
    return peer.idiag_inode && peer.id.idiag_dport && peer.idiag_uid == geteuid();
}
