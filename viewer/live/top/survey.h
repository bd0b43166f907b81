/* What every list of `zprof top` starts from: a call tree by line, with each node's own amounts. */
#ifndef ZP_LIVE_TOP_SURVEY_H
#define ZP_LIVE_TOP_SURVEY_H

#include "analysis/calls/tree.h"
#include "analysis/costs/ranking.h"
#include "live/top/rows.h"

/* The amounts of some groups, such as functions. */
typedef struct {
    int64_t *of[ZP_TOP_AMOUNT_COUNT];
    size_t count;
} zp_top_sums;

typedef struct {
    const ecoprof *profile;
    const zp_top_query *query;
    zp_selection selection;
    zp_tree tree;
    zp_top_sums nodes; /* their ZP_TOP_TOTAL is their ZP_TOP_CPU */
    zp_top_rows rows;
} zp_survey;

/* Of a thread or a type, only that counts. Ending it leaves the rows to the caller. */
zp_survey zp_survey_start(const ecoprof *profile, const zp_top_query *query);
void zp_survey_end(zp_survey *survey);

zp_top_sums zp_top_sums_new(size_t count);
void zp_top_sums_free(zp_top_sums *sums);

/* Sums the nodes' own amounts by `group_of_node`. Group 0 takes those that do not count. */
zp_top_sums zp_survey_sum(const zp_survey *survey, const uint32_t *group_of_node, size_t count);

/* The groups that have any of the place's amounts, in the query's order. */
zp_ranking zp_survey_rank(const zp_survey *survey, const zp_top_sums *sums);

/* Adds `row`, with the amounts of group `id`. */
void zp_survey_add(zp_survey *survey, zp_top_row row, const zp_top_sums *sums, uint32_t id);

uint64_t zp_key_of_function(const ecoprof *profile, ecoprof_id id);
uint64_t zp_key_of_frame(const ecoprof *profile, const ecoprof_frame *frame);
uint64_t zp_key_joined(uint64_t first, uint64_t second);

#endif
