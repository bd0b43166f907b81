/* The arithmetic of sampling by bytes (light.h). It is all in integers, so that the program's
 * floating-point flags stay as they were. */
#ifndef ZP_AGENT_HEAP_WEIGHTS_H
#define ZP_AGENT_HEAP_WEIGHTS_H

#include "abi/recording.h"

#define ZP_LARGEST_SAMPLE_BYTES (UINT64_C(1) << 31)

/* A draw from the exponential distribution. It advances `*state`, which may start as anything. */
uint64_t zp_draw_sample_gap(uint64_t *state, uint64_t mean_bytes);

/* What a sampled block stands for. The count has ZP_SAMPLE_COUNT_BITS bits of fraction. */
zp_tally zp_sample_weight(uint64_t size_bytes, uint64_t mean_bytes);

#endif
