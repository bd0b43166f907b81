/* A profile as its filters show it: which rows count, and which frame each stack's cost is charged
 * to. Every table of every report is then one operation: put the stacks into groups (functions,
 * lines, paths), and sum a metric by group. */
#ifndef ZP_ANALYSIS_COSTS_SELECTION_H
#define ZP_ANALYSIS_COSTS_SELECTION_H

#include "analysis/costs/filters.h"
#include "analysis/costs/metrics.h"

enum {
    ZP_STACK_FOCUSED = 1,
    ZP_STACK_IGNORED = 2,
    ZP_STACK_IN_ALLOCATOR = 4,   /* in an allocator, or in library code that one called */
    ZP_STACK_OVERHEAD = 8,       /* in zprof itself */
    ZP_STACK_IN_WRAPPER = 16,    /* its last frame is one of an allocator's wrapper */
    ZP_STACK_UNDER_WRAPPER = 32, /* in or below a function that --wrapper names */
};

typedef enum {
    ZP_TREE_BY_FUNCTION, /* a caller has one node for each function that it calls */
    ZP_TREE_BY_LINE,     /* and one for each line of that function */
    ZP_TREE_DETAILS,
} zp_tree_detail;

typedef struct {
    const ecoprof *profile;
    zp_filters filters;
    /* For each stack: itself if its last frame is shown, or else the nearest caller that is.
     * With `past_wrappers`, an allocator's stack skips the wrappers that called it. */
    ecoprof_id *shown;
    bool *is_own;              /* for each function, whether it is the user's */
    ecoprof_id **alike_frames; /* see zp_selection_alike; copies of a selection share them */
    uint8_t *frame_marks;      /* for each frame */
    uint8_t *marks;            /* for each stack */
    bool *threads, *routes;    /* which ids are kept; NULL keeps all */
    unsigned dropped;          /* a stack that has one of these marks is left out */
} zp_selection;

/* With `mine`, a stack's first known frame and synthetic frames stay, so no cost loses its place.
 * `mine` is dropped for a profile that has none of the user's code. */
zp_selection zp_select(const ecoprof *profile, zp_filters filters);
void zp_selection_free(zp_selection *selection);

static inline const ecoprof_frame *zp_stack_frame(const ecoprof *profile, ecoprof_id stack) {
    return &profile->frames.items[profile->stacks.items[stack].frame];
}

/* The innermost function of an allocation's stack that is the user's and no wrapper; or 0. */
ecoprof_id zp_allocating_function(const zp_selection *selection, ecoprof_id stack);

static inline bool zp_selection_keeps(const zp_selection *selection, const zp_metric_rows *rows,
                                      size_t row) {
    unsigned marks = selection->marks[rows->stacks[row]];
    return (marks & (ZP_STACK_FOCUSED | selection->dropped)) == ZP_STACK_FOCUSED &&
           (!selection->threads || (rows->threads && selection->threads[rows->threads[row]])) &&
           (!selection->routes || (rows->routes && selection->routes[rows->routes[row]]));
}

/* Whether its time was measured at calls. Those have no route, so one route's time is CPU time. */
bool zp_selection_shows_elapsed(const zp_selection *selection);
/* The rows that hold the metric for this selection, kept or not. */
zp_metric_rows zp_selection_rows(const zp_selection *selection, zp_metric metric);

/* A metric that was not recorded sums to 0. */
int64_t zp_total(const zp_selection *selection, zp_metric metric);
/* The same, of only the stacks that have all of `marks`. */
int64_t zp_total_marked(const zp_selection *selection, zp_metric metric, unsigned marks);
/* The whole heap's peak is exact. That of a part is what the part held at the same moment. */
int64_t zp_peak_bytes(const zp_selection *selection);
/* The CPU time of zprof itself, whether or not the selection drops it. */
int64_t zp_overhead_ns(const zp_selection *selection);

typedef struct {
    uint32_t *of_stack; /* each stack's group */
    size_t count;
} zp_groups;

/* Groups each stack as `group_of_frame` does the frame that it is charged to. Free `of_stack`. */
zp_groups zp_group_by_frame(const zp_selection *selection, const uint32_t *group_of_frame,
                            size_t group_count);
/* A group is a function's id. */
zp_groups zp_group_by_function(const zp_selection *selection);

/* Returns one sum for each group, for free(), or NULL if the metric was not recorded. */
int64_t *zp_sum_by(const zp_selection *selection, zp_metric metric, const zp_groups *groups);

/* The same by the ids of another key column, such as "thread" or "type", which are below
 * `id_count`. Also NULL if the metric's table has no such column. */
int64_t *zp_sum_by_key(const zp_selection *selection, zp_metric metric, const char *column,
                       ecoprof_kind kind, size_t id_count);

#endif
