/* The one record of ZP_LIST_FOOTPRINT: how much memory the process took, and what its allocators
 * gave back. It changes in place while the program runs. */
#ifndef ZP_ABI_FOOTPRINT_H
#define ZP_ABI_FOOTPRINT_H

#include "recording.h"

/* When the points are used up, each two become one and the interval doubles. A reader that catches
 * that half done skips the points whose time does not advance. */
#define ZP_FOOTPRINT_POINTS 256

typedef struct {
    uint64_t time_ns; /* since the start */
    uint64_t heap_bytes, rss_bytes;
} zp_footprint_point;

/* Two parts of a point's RSS. */
typedef struct {
    uint64_t zprof_bytes, file_bytes;
} zp_footprint_shares;

/* X(id, the name of its fact in the profile). */
#define ZP_FOOTPRINT_FIGURES(X)                                                                    \
    X(PEAK_RSS, "peak_rss_bytes")                                                                  \
    X(RSS_LIVE, "rss_live_bytes")                                                                  \
    X(RSS_FREE, "rss_free_bytes")                                                                  \
    X(RSS_STACKS, "rss_stack_bytes")                                                               \
    X(RSS_FILES, "rss_file_bytes")                                                                 \
    X(RSS_OTHER, "rss_other_bytes")                                                                \
    X(RSS_ZPROF, "rss_zprof_bytes")                                                                \
    X(TRIMS, "malloc_trims")                                                                       \
    X(USEFUL_TRIMS, "malloc_trims_that_released")                                                  \
    X(PURGES, "jemalloc_purges")                                                                   \
    X(PURGED, "jemalloc_purged_bytes")                                                             \
    X(COLLECTIONS, "boehm_collections")                                                            \
    X(COLLECTOR_ALLOCATED, "boehm_allocated_bytes")                                                \
    X(COLLECTOR_HEAP, "boehm_heap_bytes")                                                          \
    X(COLLECTOR_FREE, "boehm_free_bytes")

#define ZP_FOOTPRINT_ID(id, fact) ZP_FOOTPRINT_##id,
typedef enum { ZP_FOOTPRINT_FIGURES(ZP_FOOTPRINT_ID) ZP_FOOTPRINT_COUNT } zp_footprint_figure;

#define ZP_SPLIT_MAPPING_LIMIT 512

/* What the RSS was for at one moment. The parts stand for the figures RSS_LIVE to RSS_ZPROF, which
 * only an older agent sets. */
#define ZP_SPLIT_PART_COUNT (ZP_FOOTPRINT_RSS_ZPROF - ZP_FOOTPRINT_RSS_LIVE + 1)

typedef struct {
    uint64_t time_ns;
    uint64_t parts[ZP_SPLIT_PART_COUNT];
    uint64_t mapped_bytes; /* of RSS_OTHER: the program's own anonymous mappings */
    uint64_t mapping_count;
    struct {
        uint64_t cell : 21, bytes : 43;
    } mappings[ZP_SPLIT_MAPPING_LIMIT]; /* the largest parts of `mapped_bytes` */
} zp_rss_split;

/* One more than are in use, so that a kill never finds one half written. */
#define ZP_SPLIT_COUNT 3

typedef struct {
    zp_record record;
    _Atomic uint32_t known; /* a bit for each figure that has been read */
    _Atomic uint32_t point_count;
    _Atomic uint64_t figures[ZP_FOOTPRINT_COUNT];
    zp_footprint_point points[ZP_FOOTPRINT_POINTS];
    zp_footprint_shares shares[ZP_FOOTPRINT_POINTS]; /* an older agent's record ends before these */
    _Atomic uint32_t latest_split, highest_split;    /* indexes plus 1, or 0 */
    zp_rss_split splits[ZP_SPLIT_COUNT];
} zp_footprint_record;

#endif
