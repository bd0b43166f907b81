/* How glibc's malloc lays out its memory. */
#ifndef ZP_AGENT_LIBC_ARENAS_H
#define ZP_AGENT_LIBC_ARENAS_H

#include "base/system.h"

/* Its blocks start at least 2^this bytes apart. */
#define ZP_GLIBC_GRANULE_BITS 5
/* Within malloc, a block goes by the address of its header. */
#define ZP_GLIBC_CHUNK_HEADER_BYTES 16
/* Every heap but the first is aligned to this, its greatest size. */
#define ZP_GLIBC_HEAP_BYTES ((uintptr_t)64 << 20)
/* A block that has a mapping to itself starts within this distance of the mapping's start. */
#define ZP_GLIBC_LONE_HEADER_BYTES 128

/* The accessible size of the heap that starts at `address`, or 0 if none does. Signal-safe. */
size_t zp_glibc_heap_bytes_at(uintptr_t address);

#endif
