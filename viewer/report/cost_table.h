/* The figures at the left of the call tree, the callers and the annotated source: one column for
 * each main metric that is above 0, as far as the width allows. */
#ifndef ZP_REPORT_COST_TABLE_H
#define ZP_REPORT_COST_TABLE_H

#include "output/page.h"

#define ZP_MOST_COST_COLUMNS 6

typedef struct {
    const zp_selection *selection;
    zp_metric metrics[ZP_MOST_COST_COLUMNS]; /* rows are chosen and ordered by the first */
    size_t count;
    int64_t whole; /* of the first metric, for shares */
    size_t width;  /* that the figures take at most */
    /* For the caller to set: each metric's amounts by row, and the first's without callees. The
     * table frees them. */
    int64_t *sums[ZP_MOST_COST_COLUMNS], *self;
} zp_cost_table;

/* The figures take about `percent` of the page at most. JSON has no page, and room for all. */
zp_cost_table zp_cost_table_for(const zp_selection *selection, const zp_page *page,
                                unsigned percent);
/* Frees the amounts. The table may then be filled again. */
void zp_cost_table_clear(zp_cost_table *table);

bool zp_cost_table_has_cost(const zp_cost_table *table, size_t row);
/* Scores, for free(), that order `count` rows by the first metric and keep all that have a cost. */
int64_t *zp_cost_table_scores(const zp_cost_table *table, size_t count);

/* A grid with the figures' columns, and then `rest`, which ends with {0}. */
zp_grid *zp_cost_table_grid(const zp_cost_table *table, const zp_column *rest, zp_page *page);
/* Adds a row's figures. They are blank if it has no cost. */
void zp_cost_table_print_row(const zp_cost_table *table, size_t row, zp_grid *grid);
void zp_cost_table_describe_row(const zp_cost_table *table, size_t row, json_object *object);

#endif
