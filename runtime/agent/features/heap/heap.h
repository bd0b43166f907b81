/* Counts allocations and frees. The hooks call the allocator themselves, and report here. All is
 * signal-safe and leaves errno alone. */
#ifndef ZP_AGENT_HEAP_H
#define ZP_AGENT_HEAP_H

#include "abi/probes.h"
#include "core/cells/cells.h"
#include "core/process/linkage.h"
#include "features/heap/block_table.h"
#include "features/heap/shape.h"

bool zp_heap_start(void);

/* Notes in a new recording what cannot be seen of the program's allocator. */
void zp_heap_open(void);

/* Counts the blocks of early.h. */
void zp_heap_count_early_blocks(void);

/* Turns on a binary's allocation probes, if the program has an allocator that no hook sees. */
void zp_heap_attach(zp_probe_table *table);

/* These three keep the slots' `quick_hooks` true. */
void zp_heap_begin_thread(zp_thread *thread);
void zp_heap_pause(bool is_paused);
void zp_heap_close(zp_ending ending);

/* Switches a light process to exact, or back. Returns false in any other process. */
bool zp_heap_set_exact(bool is_exact);

/* Whether a forked child has made more than the few allocations that lead up to an exec. */
bool zp_heap_is_worth_a_profile(void);

/* Counts `block`, unless it is NULL, on the caller's stack, and returns it. `detail` is a
 * zp_allocator, perhaps with the bits of zp_detail_of_resize. */
void *zp_heap_allocated(void *block, size_t size_bytes, uint32_t detail);

/* The rest of zp_quickly_allocated, whose `frame` it is, for a stack that it could not predict. */
void *zp_heap_allocated_unpredicted(void *block, size_t size_bytes, uint32_t detail, uint64_t *word,
                                    const uintptr_t *frame);

/* Call before the block goes back to its allocator, after which another thread may have it. */
void zp_heap_releasing(void *block);

/* Counts a block in a cell of the thread's own. */
void zp_heap_add(zp_thread *thread, const void *address, zp_block block);

/* The two halves of zp_heap_allocated and zp_heap_releasing that only change counters, for blocks
 * that are kept track of elsewhere. */
void zp_heap_count_allocation(zp_thread *thread, zp_block block);
void zp_heap_count_release(zp_thread *thread, zp_block block);

/* The same for a cell with ZP_HEAP_LENT, whose bytes make the heap smaller. */
void zp_heap_count_loan(zp_thread *thread, zp_block loan);
void zp_heap_count_repayment(zp_thread *thread, zp_block loan);

/* Calls an allocator's entry point with up to four arguments, and counts what it does. The call
 * may reach other hooks, and its block still counts once; a chunk that a pool takes from malloc
 * meanwhile does not count. It may throw. */
void *zp_heap_call(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                   void *function, uint32_t allocator);

/* The same for the probes of a binary that calls such functions as je_malloc. It leaves the
 * standard entry points to their hooks. */
void *zp_heap_call_if_prefixed(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                               void *function, uint32_t allocator);

#endif
