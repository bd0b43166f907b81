/* Stands between an editor, on stdin and stdout, and a debug adapter that it starts.
 *
 *   editor <--> proxy <--> adapter
 *
 * It may answer a request itself and send requests of its own, so it renumbers every message, and
 * every reference to one, in both directions. It knows nothing of profiling. */
#ifndef ZP_DAP_PROXY_H
#define ZP_DAP_PROXY_H

#include <ecoprof.h>
#include <sys/types.h>

#include "dap/peer.h"

typedef struct {
    /* Sees each request of the editor's. It returns a response, or NULL to have the request, which
     * it may have changed, passed on. */
    json_object *(*on_request)(void *context, json_object *request);
    /* Sees each event and response on its way to the editor, and returns whether to pass it on.
     * It may not call zp_dap_proxy_ask. */
    bool (*on_news)(void *context, json_object *message);
    /* Runs after each batch of messages. It returns true to run again within a millisecond. */
    bool (*on_idle)(void *context);
    void *context;
} zp_dap_hooks;

typedef struct {
    zp_dap_hooks hooks;
    zp_dap_peer editor, adapter;
    pid_t adapter_pid;
    int adapter_socket;
    json_object *own_response;
    bool is_initialized, is_disconnecting, has_seen_fault;
} zp_dap_proxy;

/* Serves until either side ends. `adapter_words` is the adapter's command line; if it is NULL,
 * `error` already says why there is none. A failure is the editor's answer too. */
bool zp_dap_proxy_run(zp_dap_proxy *proxy, char *const *adapter_words, ecoprof_error *error);

/* Sends the adapter a request that the editor never learns of, and returns the response, or NULL if
 * the adapter has ended. Meanwhile the adapter's messages are passed on and the editor's wait. */
json_object *zp_dap_proxy_ask(zp_dap_proxy *proxy, json_object *request);

/* Says a line on stderr and in the editor's debug console. */
__attribute__((format(printf, 2, 3))) void zp_dap_proxy_tell(zp_dap_proxy *proxy,
                                                             const char *format, ...);

#endif
