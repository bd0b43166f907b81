/* How glibc lays a thread out. Each but the first has one mapping like this:
 *
 *   | guard | stack ... | spare TLS | libraries' TLS | executable's TLS | descriptor |
 *                                                                       ^ thread pointer
 *
 * Some processors have the descriptor first, then the thread pointer, and then TLS in reverse
 * order.
 *
 * Since glibc 2.42 the guard is no region of its own, so the kernel may list several such mappings,
 * and the program's own beside them, as one region. Only the descriptor tells where each starts.
 *
 * The first thread's stack is elsewhere. All here is signal-safe. */
#ifndef ZP_AGENT_LIBC_THREADS_H
#define ZP_AGENT_LIBC_THREADS_H

#include "base/system.h"
#include "machine/glibc.h"

/* For the libraries that are opened later. */
#define ZP_SPARE_TLS_BYTES 1536

typedef struct {
    uintptr_t start, end; /* both 0 if there is none */
    uintptr_t thread_pointer;
    bool has_guard; /* so libc made it, and the memory is not the program's to reuse */
} zp_thread_mapping;

/* The mapping of the thread whose descriptor is at that address, if one is. */
zp_thread_mapping zp_thread_mapping_of(uintptr_t descriptor);

/* That of the first descriptor whose signature lies from `start`, which is aligned, to `end`. That
 * memory is read without a check. */
zp_thread_mapping zp_thread_mapping_within(uintptr_t start, uintptr_t end);

/* The one that ends at `end`, the end of a page. */
zp_thread_mapping zp_thread_mapping_ending_at(uintptr_t end);

/* Each binary with TLS has a number from 1, and the executable comes first. These give the highest
 * number that the thread at `thread_pointer` knows, and where its block for one of them is. */
size_t zp_tls_module_count(uintptr_t thread_pointer);
uintptr_t zp_tls_block(uintptr_t thread_pointer, size_t module);

#endif
