#include "dap/peer.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

void zp_dap_peer_send(zp_dap_peer *peer, json_object *message) {
    zp_dap_set_number(message, "seq", ++peer->last_seq);
    size_t size_bytes;
    const char *text =
        json_object_to_json_string_length(message, JSON_C_TO_STRING_NOSLASHESCAPE, &size_bytes);
    if (peer->output_fd >= 0) zp_dap_frame_add(&peer->unsent, text, size_bytes);
    json_object_put(message);
}

static const char *fault_of(json_object *message) {
    if (!message) return "its body is not a JSON object";
    if (zp_dap_is(message, "type", "event") || zp_dap_is(message, "type", "response")) return NULL;
    if (!zp_dap_is(message, "type", "request")) return "it is no request, response or event";
    if (!zp_dap_member(message, "seq", json_type_int)) return "it is a request with no seq";
    return *zp_dap_text(message, "command") ? NULL : "it is a request with no command";
}

bool zp_dap_peer_receive(zp_dap_peer *peer, json_object **message, const char **fault) {
    zp_dap_frame frame;
    *message = NULL;
    if (!zp_dap_frame_take(&peer->reader, &frame)) {
        if (peer->input_fd >= 0 || peer->reader.is_skipping ||
            !zp_dap_bytes_left(&peer->reader.bytes))
            return false;
        peer->reader.is_skipping = true;
        peer->reader.bytes.taken_count++;
        *fault = "the input ended in the middle of it";
        return true;
    }
    json_object *parsed = frame.fault ? NULL : zp_dap_parse(frame.body, frame.size_bytes);
    *fault = frame.fault ? frame.fault : fault_of(parsed);
    if (*fault)
        json_object_put(parsed);
    else
        *message = parsed;
    return true;
}

static bool is_passing(ssize_t result) {
    return result < 0 && (errno == EINTR || errno == EAGAIN);
}

static void read_some(zp_dap_peer *peer) {
    char chunk[1 << 16];
    ssize_t count = read(peer->input_fd, chunk, sizeof chunk);
    if (count > 0)
        zp_dap_bytes_add(&peer->reader.bytes, chunk, (size_t)count);
    else if (!is_passing(count))
        peer->input_fd = -1;
}

/* A descriptor that is ready takes PIPE_BUF bytes without blocking. */
static void write_some(zp_dap_peer *peer) {
    size_t left = zp_dap_bytes_left(&peer->unsent);
    ssize_t count = write(peer->output_fd, peer->unsent.all.items + peer->unsent.taken_count,
                          left < PIPE_BUF ? left : PIPE_BUF);
    if (is_passing(count)) return;
    peer->unsent.taken_count += count < 0 ? left : (size_t)count;
    if (count < 0) peer->output_fd = -1;
}

bool zp_dap_peers_move(zp_dap_peer *const peers[2], const bool reads[2], int timeout_ms) {
    struct pollfd watched[4];
    for (size_t i = 0; i < 2; i++) {
        bool has_unsent = zp_dap_bytes_left(&peers[i]->unsent);
        watched[i] = (struct pollfd){reads[i] ? peers[i]->input_fd : -1, POLLIN, 0};
        watched[2 + i] = (struct pollfd){has_unsent ? peers[i]->output_fd : -1, POLLOUT, 0};
    }
    if (poll(watched, ZP_COUNT_OF(watched), timeout_ms) == 0) return false;
    for (size_t i = 0; i < 2; i++) {
        if (watched[i].revents) read_some(peers[i]);
        if (watched[2 + i].revents) write_some(peers[i]);
    }
    return true;
}

void zp_dap_peer_free(zp_dap_peer *peer) {
    for (size_t i = 0; i < peer->debts.count; i++) free(peer->debts.items[i].command);
    free(peer->debts.items);
    free(peer->reader.bytes.all.items);
    free(peer->unsent.all.items);
}
