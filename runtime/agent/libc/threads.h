/* How glibc lays a thread out. Each but the first has one mapping like this:
 *
 *   | guard | stack ... | spare TLS | libraries' TLS | executable's TLS | descriptor |
 *                                                                       ^ thread pointer
 *
 * The first thread's stack is elsewhere. All here is signal-safe. */
#ifndef ZP_AGENT_LIBC_THREADS_H
#define ZP_AGENT_LIBC_THREADS_H

#include "base/system.h"
#include "machine/glibc.h"

/* The descriptor starts within this distance of the mapping's end. */
#define ZP_DESCRIPTOR_ROOM_BYTES (2 * ZP_PAGE_BYTES)
/* For the libraries that are opened later. */
#define ZP_SPARE_TLS_BYTES 1536
#define ZP_LARGEST_GUARD_BYTES (16 * ZP_PAGE_BYTES)

/* The address of a descriptor in the memory from `start` to `end`, if it is near enough to
 * the end to be that of a thread's mapping; otherwise 0. It passes over the one at `ignored`. */
uintptr_t zp_descriptor_at_end(uintptr_t start, uintptr_t end, uintptr_t ignored);

/* Each binary with TLS has a number from 1, and the executable comes first. These give the highest
 * number that the thread at `thread_pointer` knows, and where its block for one of them is. */
size_t zp_tls_module_count(uintptr_t thread_pointer);
uintptr_t zp_tls_block(uintptr_t thread_pointer, size_t module);

#endif
