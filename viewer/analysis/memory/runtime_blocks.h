/* The blocks that libc and the C++ runtime allocate for themselves and keep to the end, such as
 * stdout's buffer. With no snapshot to say who holds a block, its stack tells. */
#ifndef ZP_ANALYSIS_MEMORY_RUNTIME_BLOCKS_H
#define ZP_ANALYSIS_MEMORY_RUNTIME_BLOCKS_H

#include "analysis/costs/selection.h"

/* The selection without the stacks that have such blocks live. It lasts as long as `whole`; free
 * only its `marks`. */
zp_selection zp_select_without_runtime_blocks(const zp_selection *whole);

typedef struct {
    int64_t blocks, bytes;
} zp_runtime_share;

/* How much of what is live in the selection is theirs. */
zp_runtime_share zp_runtime_blocks(const zp_selection *selection);

#endif
