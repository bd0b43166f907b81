/* Hands each call's entry and exit to all that watch calls: the timeline, the user's taps, and the
 * spans that --tap makes of calls. With none of them, calls are not even observed. */
#ifndef ZP_AGENT_WATCHERS_H
#define ZP_AGENT_WATCHERS_H

#include <stdbool.h>

/* What a binary's notes say. */
typedef struct {
    bool has_call_probes, has_span_probes, has_taps, has_scoped_spans, has_prefixed_allocator;
} zp_binary_probes;

/* Call before a binary's call probes are connected. `everywhere` is of all that is loaded. */
void zp_watchers_attach(zp_binary_probes own, zp_binary_probes everywhere);

#endif
