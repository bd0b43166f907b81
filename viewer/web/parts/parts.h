/* The kinds of part. A part's name is its kind and its place on each of the kind's axes, in the
 * order of zp_axis: "totals-0-1-6" is profile 0, my code only, metric 6. To add a kind, define
 * zp_part_<kind> here in parts/, give it a row below, and give it a type in page/data.js. */
#ifndef ZP_WEB_PARTS_PARTS_H
#define ZP_WEB_PARTS_PARTS_H

#include "analysis/combine/diff.h"
#include "analysis/heap/sums.h"
#include "web/parts/content.h"
#include "web/parts/ordered_tree.h"

typedef enum {
    ZP_AXIS_BASE, /* the profile that another is compared with */
    ZP_AXIS_PROFILE,
    ZP_AXIS_MINE,
    ZP_AXIS_METRIC,
    ZP_AXIS_SNAPSHOT, /* among those of the profile */
    ZP_AXIS_BASE_SNAPSHOT,
    ZP_AXIS_COUNT,
} zp_axis;

#define ZP_BY(axis) (1u << ZP_AXIS_##axis)

#define ZP_PARTS(X)                                                                                \
    X(index, 0)                                                                                    \
    X(summary, ZP_BY(PROFILE))                                                                     \
    X(names, ZP_BY(PROFILE))                                                                       \
    X(tree, ZP_BY(PROFILE) | ZP_BY(MINE))                                                          \
    X(rows, ZP_BY(PROFILE) | ZP_BY(MINE) | ZP_BY(METRIC))                                          \
    X(amounts, ZP_BY(PROFILE) | ZP_BY(METRIC))                                                     \
    X(totals, ZP_BY(PROFILE) | ZP_BY(MINE) | ZP_BY(METRIC))                                        \
    X(history, ZP_BY(PROFILE))                                                                     \
    X(gains, ZP_BY(PROFILE) | ZP_BY(METRIC))                                                       \
    X(places, ZP_BY(PROFILE))                                                                      \
    X(latencies, ZP_BY(PROFILE))                                                                   \
    X(statuses, ZP_BY(PROFILE))                                                                    \
    X(source, ZP_BY(PROFILE))                                                                      \
    X(advice, ZP_BY(PROFILE))                                                                      \
    X(sizes, ZP_BY(PROFILE))                                                                       \
    X(timeline, ZP_BY(PROFILE))                                                                    \
    X(heap_sums, ZP_BY(PROFILE) | ZP_BY(SNAPSHOT))                                                 \
    X(heap_graph, ZP_BY(PROFILE) | ZP_BY(SNAPSHOT))                                                \
    X(heap_growth, ZP_BY(BASE) | ZP_BY(PROFILE) | ZP_BY(SNAPSHOT) | ZP_BY(BASE_SNAPSHOT))          \
    X(comparison, ZP_BY(BASE) | ZP_BY(PROFILE))                                                    \
    X(changed_lines, ZP_BY(BASE) | ZP_BY(PROFILE))                                                 \
    X(joint_tree, ZP_BY(BASE) | ZP_BY(PROFILE) | ZP_BY(MINE))                                      \
    X(changes, ZP_BY(BASE) | ZP_BY(PROFILE) | ZP_BY(MINE) | ZP_BY(METRIC))

/* A profile through the filters, with all frames or with the user's own. */
typedef struct {
    zp_selection selection;
    zp_ordered_tree ordered;
} zp_scope;

typedef struct {
    size_t base, profile;
    zp_diff *diff; /* NULL if the two cannot be compared */
    ecoprof_error refusal;
    zp_diff_sides sides[2]; /* by `mine`, as are the trees */
    zp_ordered_tree trees[2];
} zp_comparison;

void zp_comparison_free(zp_comparison *comparison);

typedef struct {
    size_t profile, snapshot;
    zp_heap_sums types, holders, pairs, roots;
    zp_heap_amount states[ECOPROF_STATE_COUNT];
} zp_snapshot_sums;

void zp_snapshot_sums_free(zp_snapshot_sums *sums);

struct zp_site {
    zp_site_content content;
    zp_scope (*scopes)[2]; /* by profile and by `mine`; filled on first use */
    zp_comparison comparison;
    ZP_ARRAY(zp_snapshot_sums *) snapshots;
};

typedef struct {
    zp_site *site;
    size_t at[ZP_AXIS_COUNT];
    const ecoprof *profile;
    const zp_selection *selection; /* of the profile, with all frames unless `mine` is an axis */
} zp_part_request;

const zp_selection *zp_site_selection(zp_site *site, size_t profile, bool mine);
/* The request's scope, with its tree. */
const zp_scope *zp_request_scope(const zp_part_request *request);
/* NULL for a profile and itself. The site keeps only the last pair, since each is large. */
const zp_comparison *zp_request_comparison(const zp_part_request *request);

/* Whether the page offers the metric: it is recorded, and is not another under a second name. */
bool zp_metric_is_offered(const zp_selection *selection, zp_metric metric);
/* The first offered metric of the same table, whose "rows" part serves them all. */
zp_metric zp_metric_with_same_rows(const zp_selection *selection, zp_metric metric);

/* Adds what the part "names" has, for any profile. */
void zp_part_add_names(zp_part *part, const zp_selection *selection);

/* Each fills `part`, or returns false if the profile has no such part. */
#define ZP_PART_DECLARATION(kind, axes)                                                            \
    bool zp_part_##kind(const zp_part_request *request, zp_part *part);
ZP_PARTS(ZP_PART_DECLARATION)

#endif
