/* What the RSS was for, at the end of the run and near its peak. No filter applies to it. */
#ifndef ZP_ANALYSIS_MEMORY_RESIDENT_H
#define ZP_ANALYSIS_MEMORY_RESIDENT_H

#include <ecoprof.h>

typedef enum {
    ZP_RSS_LIVE,
    ZP_RSS_FREE,
    ZP_RSS_MAPPED, /* the program's own anonymous mappings */
    ZP_RSS_STACKS,
    ZP_RSS_FILES,
    ZP_RSS_OTHER,
    ZP_RSS_ZPROF,
    ZP_RSS_PART_COUNT,
} zp_rss_part;

/* A figure that was not read is -1. */
typedef struct {
    int64_t bytes, time_ns;
    int64_t parts[ZP_RSS_PART_COUNT]; /* they add up to `bytes`; an older profile has no MAPPED */
} zp_rss_parts;

typedef struct {
    int64_t bytes, peak_bytes;
    int64_t zprof_bytes, peak_zprof_bytes; /* parts of those two */
    zp_rss_parts latest, highest;
} zp_rss;

zp_rss zp_rss_of(const ecoprof *profile);

/* A fact that is a size or a count, or -1. */
int64_t zp_figure_fact(const ecoprof *profile, const char *name);

/* The peak without zprof's share. */
int64_t zp_rss_own_peak_bytes(const zp_rss *rss);

#endif
