/* The size of the whole process over time. No filter applies to it. */
#ifndef ZP_ANALYSIS_MEMORY_FOOTPRINT_H
#define ZP_ANALYSIS_MEMORY_FOOTPRINT_H

#include <ecoprof.h>

typedef struct {
    size_t count; /* 0 if it was not recorded */
    const int64_t *times_ns, *heap_bytes, *rss_bytes;
    const int64_t *zprof_bytes, *file_bytes; /* parts of the RSS; NULL in an older profile */
} zp_footprint;

/* The profile's points. Their times rise, and no value is negative. */
zp_footprint zp_footprint_of(const ecoprof *profile);

/* Divides the run into `width` equal spans. Each gets its largest value, or where it has no point,
 * the latest earlier one. */
void zp_footprint_resample(const zp_footprint *footprint, const int64_t *values, int64_t *spans,
                           size_t width);

typedef struct {
    int64_t bytes, of_bytes; /* the second is the RSS without zprof's share */
} zp_unseen_memory;

/* Returns true if, at some point, most of the RSS was neither files, nor the heap or the
 * mappings that zprof counted. */
bool zp_footprint_is_mostly_unseen(const ecoprof *profile, zp_unseen_memory *most);

#endif
