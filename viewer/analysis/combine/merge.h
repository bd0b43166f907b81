/* The sum of many profiles. They are added one at a time, so memory follows the distinct paths.
 * What has no sum is left out, and the result's warnings say so. */
#ifndef ZP_ANALYSIS_COMBINE_MERGE_H
#define ZP_ANALYSIS_COMBINE_MERGE_H

#include <ecoprof.h>

/* The fact that holds how many processes a merged profile stands for. */
#define ZP_FACT_PROCESSES "processes"

typedef struct zp_merge zp_merge;

zp_merge *zp_merge_start(void);
void zp_merge_free(zp_merge *merge);

/* Keeps nothing of `profile`. After a failure the merge can only be freed. */
bool zp_merge_add(zp_merge *merge, const ecoprof *profile, ecoprof_error *error);

/* Call it once. The merge owns the result. */
const ecoprof *zp_merge_finish(zp_merge *merge);

/* Warnings that differ only in their figures are the same warning. */
bool zp_warnings_are_alike(const char *a, const char *b);

#endif
