/* What the code that the pass adds may ask of the agent.
 *
 * Each profiled binary has one hidden zp_probe_table, all zero until its bootstrap hands it to the
 * agent. With no agent it stays zero, and every probe must then do nothing. */
#ifndef ZP_ABI_PROBES_H
#define ZP_ABI_PROBES_H

#include "calls.h"
#include "copies.h"

#include <stdint.h>

#define ZP_PROBE_ABI_VERSION 1

/* Every symbol that the pass adds starts with this. */
#define ZP_SYMBOL_PREFIX "__zprof_"

typedef struct {
    zp_call_probes calls;
    zp_copy_probes copies;
    /* Set only where the program has an allocator that no hook sees. An allocation probe then
     * jumps here in place of `function`, with its arguments and return address untouched. */
    void *(*call_allocator)(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                            void *function, uint32_t allocator);
    const struct zprof_functions_ *api; /* see zprof.h */
} zp_probe_table;

/* The function of zprof.h that the pass makes return `api`. */
#define ZP_API_SYMBOL "__zprof_api"
/* A file has these if it uses ZPROF_TAP or ZPROF_SPAN, which the agent must know from the start. */
#define ZP_TAP_SYMBOL "__zprof_tap"
#define ZP_SCOPE_SYMBOL "__zprof_scope"

/* The agent's one entry point for bootstraps. It leaves a table of another version zero. It may be
 * called from .preinit_array: before the agent's constructor, and before libc has set `environ`. */
#define ZP_ATTACH_SYMBOL "zprof_agent_attach"
typedef void zp_attach_function(uint32_t abi_version, zp_probe_table *table);

/* A frame mark is an 8-byte stack slot in which the agent keeps a digest of the frame's callers, so
 * that later walks stop there. Before any call, the function stores ZP_MARK_UNSET there,
 * relative to its frame pointer. The agent learns the offset by finding that instruction in the
 * function's first ZP_MARK_SEARCH_BYTES, so such a function must never be inlined. */
#define ZP_MARK_UNSET 0x7a6d726b
#define ZP_MARK_SEARCH_BYTES 128

#endif
