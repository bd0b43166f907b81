/* The program's own mappings: how much each group of stacks has mapped, and has resident. */
#ifndef ZP_ANALYSIS_MEMORY_MAPPINGS_H
#define ZP_ANALYSIS_MEMORY_MAPPINGS_H

#include "analysis/costs/ranking.h"

typedef enum {
    /* These three add up to the metric mapped-bytes. */
    ZP_MAPPED_ANONYMOUS,
    ZP_MAPPED_FILE,
    ZP_MAPPED_RESERVED,
    /* Of anonymous mappings, in the latest split of the RSS and in the highest. */
    ZP_MAPPED_RESIDENT,
    ZP_MAPPED_RESIDENT_AT_PEAK,
    ZP_MAPPED_COUNT,
} zp_mapped_figure;

typedef struct {
    int64_t bytes[ZP_MAPPED_COUNT];
} zp_mapped;

/* The whole selection's. If `groups` is not NULL, each group's is added to `by_group` too. */
zp_mapped zp_mappings_sum(const zp_selection *selection, const zp_groups *groups,
                          zp_mapped *by_group);

/* Ranks by what is resident. What may become so weighs less, and files and reservations least. */
zp_ranking zp_mappings_rank(const zp_mapped *by_group, size_t count, size_t limit);

#endif
