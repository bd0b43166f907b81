/* One heap snapshot as the filters show it. Blocks are grouped by type, and those with no type by
 * the function that allocated them. */
#ifndef ZP_ANALYSIS_HEAP_VIEW_H
#define ZP_ANALYSIS_HEAP_VIEW_H

#include "analysis/costs/selection.h"
#include "heap/analysis.h"

/* Finds the snapshot that `name` gives by its uid or its title; NULL names the last, and
 * "peak" one near the largest heap. The index is for zp_snapshot_at. */
bool zp_snapshot_choose(const ecoprof *profile, const char *name, size_t *index,
                        ecoprof_error *error);

/* Whether holders are better shown from `peak_snapshot` than from the last: there is no other, or
 * much had been freed by the exit. */
bool zp_snapshot_prefers_peak(const ecoprof *profile);

typedef struct {
    const zp_selection *selection;
    const ecoprof *profile;
    const ecoprof_snapshot *snapshot;
    const zp_graph *graph;
    size_t block_count;
    ecoprof_heap *heap; /* NULL until zp_heap_analysed */
    bool *is_kept;      /* by origin */
    uint32_t *groups;   /* by origin: the first origin of its group */
    bool omits_runtime; /* sums by type and by holder leave out the runtime's own blocks */
    bool omits_leaks;   /* holders and the depth leave out leaks, which nothing holds */
} zp_heap_view;

zp_heap_view zp_heap_view_open(const zp_selection *selection, size_t snapshot_index);
void zp_heap_view_close(zp_heap_view *view);

/* Dominators and paths, which are worked out on the first call. */
const ecoprof_heap *zp_heap_analysed(zp_heap_view *view);

static inline uint32_t zp_group_of(const zp_heap_view *view, ecoprof_node_id node) {
    return view->groups[view->graph->nodes.items[node].origin];
}

static inline bool zp_view_keeps(const zp_heap_view *view, ecoprof_node_id node) {
    return view->is_kept[view->graph->nodes.items[node].origin];
}

/* Whether a node is kept, and is neither the runtime's own nor a suppressed leak. */
static inline bool zp_is_of_interest(const zp_heap_view *view, ecoprof_node_id node) {
    unsigned state = view->graph->nodes.items[node].state;
    return zp_view_keeps(view, node) && state != ECOPROF_RUNTIME && state != ECOPROF_SUPPRESSED;
}

/* A root's own name, or the function that blocks of no known type are named after. */
ecoprof_string zp_allocating_name(const zp_selection *selection, const zp_heap_origin *origin);

/* "node", "[unknown type in parse]", or a root's own name. Template arguments are shortened unless
 * `is_whole`. For free(). */
char *zp_origin_name(const zp_heap_view *view, uint32_t id, bool is_whole);

#endif
