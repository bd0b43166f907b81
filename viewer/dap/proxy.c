#include "dap/proxy.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/messages.h"
#include "driver/process.h"

enum {
    /* The adapter's children may hold its socket open, so its end is looked for this often. */
    LOOK_INTERVAL_MS = 200,
    FIRST_REQUEST_MS = 1000,
    FAREWELL_MS = 10000,
};

void zp_dap_proxy_tell(zp_dap_proxy *proxy, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *line = zp_format_list(format, arguments);
    va_end(arguments);
    zp_say("%s", line);
    if (proxy->is_initialized) zp_dap_peer_send(&proxy->editor, zp_dap_notice(line));
    free(line);
}

static json_object *next_message(zp_dap_proxy *proxy, zp_dap_peer *peer) {
    json_object *message;
    const char *fault;
    while (zp_dap_peer_receive(peer, &message, &fault) && !message) {
        /* lldb-dap may end in the middle of its last event. */
        if (peer == &proxy->adapter && proxy->is_disconnecting) continue;
        zp_dap_proxy_tell(proxy, "skipped a malformed message from %s: %s", peer->name, fault);
        proxy->has_seen_fault = true;
    }
    return message;
}

static bool move_bytes(zp_dap_proxy *proxy, bool reads_editor, int timeout_ms) {
    zp_dap_peer *const peers[] = {&proxy->editor, &proxy->adapter};
    if (zp_dap_peers_move(peers, (bool[]){reads_editor, true}, timeout_ms)) return true;
    siginfo_t end = {0};
    if (proxy->adapter_pid > 0 &&
        waitid(P_PID, (id_t)proxy->adapter_pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        end.si_pid)
        shutdown(proxy->adapter_socket, SHUT_RDWR);
    return false;
}

static void send_request(zp_dap_peer *to, json_object *request, bool is_own) {
    ZP_PUSH(&to->debts, (zp_dap_debt){to->last_seq + 1, zp_dap_number(request, "seq"), is_own,
                                      zp_format("%s", zp_dap_text(request, "command"))});
    zp_dap_peer_send(to, request);
}

/* Turns `requestId` into the other side's number, or removes it if that request is over. */
static void renumber_reference(const zp_dap_peer *debtor, json_object *holder, bool is_to_debtor) {
    if (!zp_dap_member(holder, "requestId", json_type_int)) return;
    int64_t id = zp_dap_number(holder, "requestId");
    json_object_object_del(holder, "requestId");
    for (size_t i = 0; i < debtor->debts.count; i++) {
        const zp_dap_debt *debt = &debtor->debts.items[i];
        if (!debt->is_own && id == (is_to_debtor ? debt->sender_seq : debt->seq))
            zp_dap_set_number(holder, "requestId", is_to_debtor ? debt->seq : debt->sender_seq);
    }
}

static void pass_request(zp_dap_peer *from, zp_dap_peer *to, json_object *request) {
    json_object *arguments = zp_dap_member(request, "arguments", json_type_object);
    if (zp_dap_is(request, "command", "cancel") &&
        zp_dap_member(arguments, "requestId", json_type_int)) {
        renumber_reference(to, arguments, true);
        if (json_object_object_length(arguments) == 0) {
            zp_dap_peer_send(from, zp_dap_success(zp_dap_number(request, "seq"), "cancel",
                                                  json_object_new_object()));
            json_object_put(request);
            return;
        }
    }
    send_request(to, request, false);
}

/* Returns false if `response` answers nothing. */
static bool settle_debt(zp_dap_peer *from, json_object *response, bool *is_own) {
    for (size_t i = 0; i < from->debts.count; i++) {
        zp_dap_debt *debt = &from->debts.items[i];
        if (debt->seq != zp_dap_number(response, "request_seq")) continue;
        zp_dap_set_number(response, "request_seq", debt->sender_seq);
        *is_own = debt->is_own;
        free(debt->command);
        memmove(debt, debt + 1, (--from->debts.count - i) * sizeof *debt);
        return true;
    }
    return false;
}

static void pass(zp_dap_proxy *proxy, zp_dap_peer *from, zp_dap_peer *to, json_object *message) {
    bool is_own = false;
    if (zp_dap_is(message, "type", "request")) {
        pass_request(from, to, message);
    } else if (zp_dap_is(message, "type", "response") && !settle_debt(from, message, &is_own)) {
        zp_say("skipped a response from %s that answers no request", from->name);
        json_object_put(message);
    } else if (is_own) {
        proxy->own_response = message;
    } else if (to == &proxy->editor && !proxy->hooks.on_news(proxy->hooks.context, message)) {
        json_object_put(message);
    } else {
        if (zp_dap_is(message, "event", "progressStart"))
            renumber_reference(from, json_object_object_get(message, "body"), false);
        proxy->is_initialized |= zp_dap_is(message, "command", "initialize");
        zp_dap_peer_send(to, message);
    }
}

static void pass_adapter_messages(zp_dap_proxy *proxy) {
    for (json_object *message; (message = next_message(proxy, &proxy->adapter));)
        pass(proxy, &proxy->adapter, &proxy->editor, message);
}

static void pass_editor_messages(zp_dap_proxy *proxy) {
    for (json_object *message; (message = next_message(proxy, &proxy->editor));) {
        bool is_request = zp_dap_is(message, "type", "request");
        proxy->is_disconnecting |= zp_dap_is(message, "command", "disconnect");
        json_object *response =
            is_request ? proxy->hooks.on_request(proxy->hooks.context, message) : NULL;
        if (response) {
            zp_dap_peer_send(&proxy->editor, response);
            json_object_put(message);
        } else {
            pass(proxy, &proxy->editor, &proxy->adapter, message);
        }
    }
}

json_object *zp_dap_proxy_ask(zp_dap_proxy *proxy, json_object *request) {
    proxy->own_response = NULL;
    send_request(&proxy->adapter, request, true);
    while (!proxy->own_response && proxy->adapter.input_fd >= 0) {
        move_bytes(proxy, false, LOOK_INTERVAL_MS);
        pass_adapter_messages(proxy);
    }
    return proxy->own_response;
}

static bool start_adapter(zp_dap_proxy *proxy, char *const *words, ecoprof_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return ecoprof_fail(error, "cannot start %s: %s; raise ulimit -n", *words, strerror(errno));
    zp_process adapter = {.words = words, .input_fd = ends[1], .output_fd = ends[1]};
    proxy->adapter_pid = zp_process_start(&adapter, error);
    zp_process_release_signals();
    close(ends[1]);
    proxy->adapter_socket = ends[0];
    if (proxy->adapter_pid > 0) proxy->adapter.input_fd = proxy->adapter.output_fd = ends[0];
    return proxy->adapter_pid > 0;
}

static bool has_editor(const zp_dap_proxy *proxy) {
    return proxy->editor.input_fd >= 0 && proxy->editor.output_fd >= 0;
}

static void serve(zp_dap_proxy *proxy) {
    while (has_editor(proxy) && proxy->adapter.input_fd >= 0) {
        bool is_impatient = proxy->hooks.on_idle(proxy->hooks.context);
        move_bytes(proxy, true, is_impatient ? 1 : LOOK_INTERVAL_MS);
        pass_adapter_messages(proxy);
        pass_editor_messages(proxy);
    }
}

/* The adapter gets the end of its input, and time to let go of the program. Returns its status. */
static int end_adapter(zp_dap_proxy *proxy) {
    for (int idle_ms = 0; proxy->adapter.input_fd >= 0 && idle_ms < FAREWELL_MS;) {
        if (!zp_dap_bytes_left(&proxy->adapter.unsent)) shutdown(proxy->adapter_socket, SHUT_WR);
        if (!move_bytes(proxy, false, LOOK_INTERVAL_MS)) idle_ms += LOOK_INTERVAL_MS;
        pass_adapter_messages(proxy);
    }
    int wait_status = 0;
    kill(proxy->adapter_pid, SIGKILL);
    waitpid(proxy->adapter_pid, &wait_status, 0);
    return wait_status;
}

static bool explain_end(const char *name, int wait_status, ecoprof_error *error) {
    if (WIFSIGNALED(wait_status))
        return ecoprof_fail(error, "%s was ended by a signal (%s); start debugging again", name,
                            strsignal(WTERMSIG(wait_status)));
    return ecoprof_fail(error, "%s ended with status %d; start debugging again", name,
                        WEXITSTATUS(wait_status));
}

/* An editor shows a failed request to its user, but seldom an adapter's stderr. */
static void fail_open_requests(zp_dap_proxy *proxy, const char *reason) {
    while (!proxy->is_initialized && !proxy->adapter.debts.count && has_editor(proxy) &&
           move_bytes(proxy, true, FIRST_REQUEST_MS))
        pass_editor_messages(proxy);
    for (size_t i = 0; i < proxy->adapter.debts.count; i++) {
        const zp_dap_debt *debt = &proxy->adapter.debts.items[i];
        if (!debt->is_own)
            zp_dap_peer_send(&proxy->editor,
                             zp_dap_failure(debt->sender_seq, debt->command, reason));
    }
}

bool zp_dap_proxy_run(zp_dap_proxy *proxy, char *const *adapter_words, ecoprof_error *error) {
    proxy->editor = (zp_dap_peer){"the editor", .input_fd = 0, .output_fd = STDOUT_FILENO};
    proxy->adapter = (zp_dap_peer){"the debug adapter", .input_fd = -1, .output_fd = -1};
    bool is_sound = adapter_words && start_adapter(proxy, adapter_words, error);
    signal(SIGPIPE, SIG_IGN);
    if (is_sound) {
        serve(proxy);
        bool is_expected = proxy->is_disconnecting || !has_editor(proxy);
        explain_end(*adapter_words, end_adapter(proxy), error);
        is_sound = is_expected;
    }
    fail_open_requests(proxy, error->message);
    if (!is_sound && proxy->is_initialized)
        zp_dap_peer_send(&proxy->editor, zp_dap_notice(error->message));
    while (zp_dap_bytes_left(&proxy->editor.unsent) && move_bytes(proxy, false, FAREWELL_MS))
        continue;
    zp_dap_peer_free(&proxy->editor);
    zp_dap_peer_free(&proxy->adapter);
    return is_sound;
}
