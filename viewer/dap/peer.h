/* One side of the proxy: the editor or the adapter. Messages to it are numbered 1, 2, 3... and wait
 * in a queue until it can take them, so two peers that both write cannot block each other. */
#ifndef ZP_DAP_PEER_H
#define ZP_DAP_PEER_H

#include "dap/frames.h"
#include "dap/message.h"

/* A request that this peer has yet to answer. */
typedef struct {
    int64_t seq;        /* as this peer knows it */
    int64_t sender_seq; /* as the other peer does */
    bool is_own;        /* the proxy sent it */
    char *command;
} zp_dap_debt;

typedef struct {
    const char *name;
    int input_fd, output_fd; /* each is -1 once it has ended */
    zp_dap_reader reader;
    zp_dap_bytes unsent;
    int64_t last_seq;
    ZP_ARRAY(zp_dap_debt) debts;
} zp_dap_peer;

/* Stamps the message, queues it and releases it. */
void zp_dap_peer_send(zp_dap_peer *peer, json_object *message);

/* Takes the next message that has come, or gives what was wrong with it. With neither, it returns
 * false. A message has a known type, and a request has a seq and a command. */
bool zp_dap_peer_receive(zp_dap_peer *peer, json_object **message, const char **fault);

/* Waits until it can move some bytes to either peer, or from a peer that `reads` names. Returns
 * false if `timeout_ms` passed first; -1 is no limit. */
bool zp_dap_peers_move(zp_dap_peer *const peers[2], const bool reads[2], int timeout_ms);

void zp_dap_peer_free(zp_dap_peer *peer);

#endif
