/* Pointers that the program has left with the kernel, which hands them back later: the data of
 * epoll's entries and of POSIX timers, io_uring's registered buffers, and what is in the rings of
 * io_uring and AIO. The process reads them while its threads are stopped. */
#ifndef ZP_AGENT_SNAPSHOT_KERNEL_H
#define ZP_AGENT_SNAPSHOT_KERNEL_H

#include "base/maps.h"

#define ZP_KERNEL_WORD_LIMIT ((size_t)1 << 20)

typedef struct {
    bool has_rings; /* the kernel does not list the requests that it has taken from those */
    size_t count;   /* above the limit if they did not fit */
    uintptr_t words[ZP_KERNEL_WORD_LIMIT];
} zp_kernel_words;

/* Starts anew, with the descriptors and the timers. */
void zp_kernel_words_read(zp_kernel_words *found);

/* Adds the contents of `region`, if it is a ring. */
void zp_kernel_words_add_ring(zp_kernel_words *found, const zp_region *region);

#endif
