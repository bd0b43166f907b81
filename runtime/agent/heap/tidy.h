/* Keeps stale pointers from making leaks look reachable, in a run that plans snapshots. A new block
 * still holds the words of those freed before it, and the stack holds the words of the allocator's
 * frames and the agent's. No correct program reads either, so both are cleared. */
#ifndef ZP_AGENT_TIDY_H
#define ZP_AGENT_TIDY_H

#include "arch/system.h"

ZP_INTERNAL bool zp_heap_is_tidy;

/* Not for a block from realloc, which may have kept more than the size that was asked for. */
void zp_tidy_block(void *block, size_t size_bytes);

/* Clears the stack below its caller, and returns `result`. Make it a hook's last, tail call. */
void *zp_tidy_stack(void *result);

/* In any run: clears the stack that a blocking call's frames are about to take. A snapshot from
 * outside finds an idle thread there, and their gaps would hold the words of its last allocation.
 * Use it only just before a tail call. */
ZP_INLINE void zp_tidy_before_blocking(void) {
    __asm__ volatile("pxor %%xmm15, %%xmm15\n"
                     ".irp row, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20\n"
                     "movups %%xmm15, -16 * \\row(%%rsp)\n"
                     ".endr" ::
                         : "xmm15", "memory");
}

#endif
