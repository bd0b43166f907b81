/* The tables of a merge. Any table is summed by the kinds of its columns, so a new one needs no
 * code here unless its rows are in order of time. */
#ifndef ZP_ANALYSIS_COMBINE_MERGE_TABLES_H
#define ZP_ANALYSIS_COMBINE_MERGE_TABLES_H

#include "analysis/combine/import.h"
#include "containers/array.h"

/* Start with all zero. */
typedef struct {
    ZP_ARRAY(struct zp_table_sum) sums;
    size_t profile_count;
    bool lost_timeline, lost_memory_over_time;
} zp_table_sums;

/* Whether a table or a fact of this name belongs to a timeline. */
bool zp_is_of_timeline(const char *name);

/* Adds the source's tables. Fails if a sum, or the number of tables, would outgrow the format. */
bool zp_table_sums_add(zp_table_sums *sums, zp_import *import, ecoprof_error *error);

/* Gives `target` the tables, and a warning for whatever is left out or incomplete. */
void zp_table_sums_finish(const zp_table_sums *sums, ecoprof *target);
void zp_table_sums_free(zp_table_sums *sums);

#endif
