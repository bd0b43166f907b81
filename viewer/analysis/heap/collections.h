/* The lists and maps in a snapshot, found from its shape: a block with room for several objects is
 * an array, and blocks of one type that link to each other are one collection. */
#ifndef ZP_ANALYSIS_HEAP_COLLECTIONS_H
#define ZP_ANALYSIS_HEAP_COLLECTIONS_H

#include "analysis/heap/view.h"

#define ZP_UNKNOWN_LENGTH (-1) /* a deque's, of which only the chunks are seen */

typedef struct {
    /* "array", "list", "tree" (any linked shape that branches), "vector", "deque", "map", "set",
     * "unordered_map" or "unordered_set". */
    const char *kind;
    ecoprof_node_id node;     /* the array, or the element that is nearest to a root */
    ecoprof_string container; /* the type of the standard container, if that is known */
    int64_t elements;
    int64_t capacity; /* of a vector or a deque; else 0 */
    int64_t retained_bytes;
} zp_collection;

typedef ZP_ARRAY(zp_collection) zp_collections;

/* The `limit` that retain most. Free the items. */
zp_collections zp_heap_collections(zp_heap_view *view, size_t limit);

#endif
