/* The one stretch of a run in which its heap did something worth a look. */
#ifndef ZP_ANALYSIS_HISTORY_EPISODES_H
#define ZP_ANALYSIS_HISTORY_EPISODES_H

#include "analysis/costs/selection.h"
#include "analysis/history/range.h"

typedef enum {
    ZP_EPISODE_NONE,
    ZP_EPISODE_SPIKE,
    ZP_EPISODE_REPEATED,
    ZP_EPISODE_GROWTH
} zp_episode_kind;

typedef struct {
    zp_episode_kind kind;
    zp_range range;
    int64_t start_bytes, top_bytes; /* the heap before it, and at its height */
    ecoprof_id frame;               /* of the line that added most between those */
    int64_t frame_bytes;            /* what that line added, in all of its functions */
    unsigned count;                 /* of repeated rises, of which the rest describes the highest */
} zp_episode;

/* There is none in a profile without history, or under filters. */
zp_episode zp_episode_of(const zp_selection *selection);

#endif
