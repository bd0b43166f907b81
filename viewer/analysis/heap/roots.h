/* What the roots keep alive. A block that several roots lead to is retained by none of them alone,
 * so it counts for that set of roots. Every block thus counts once. */
#ifndef ZP_ANALYSIS_HEAP_ROOTS_H
#define ZP_ANALYSIS_HEAP_ROOTS_H

#include "analysis/heap/view.h"

#define ZP_MOST_NAMED_ROOTS 4

typedef struct {
    ecoprof_node_id roots[ZP_MOST_NAMED_ROOTS];
    size_t count;         /* of the roots; one more than are named stands for any more */
    ecoprof_node_id node; /* a lone root itself, or the shared block that retains most */
    int64_t retained_bytes;
} zp_root_set;

typedef ZP_ARRAY(zp_root_set) zp_root_sets;

/* The lone roots and the sets that retain most, in that order. Free the items. */
zp_root_sets zp_heap_rank_roots(zp_heap_view *view, size_t limit);

/* "server", or "server + client". For free(). */
char *zp_root_set_name(const zp_heap_view *view, const zp_root_set *set, bool is_whole);

#endif
