/* No figure is wider than its metric's total, which tells how many columns fit. */
#include "report/cost_table.h"

#include <stdlib.h>
#include <string.h>

#include "output/figures.h"

#define SHARE_WIDTH (sizeof "100.0%" - 1)
#define SCALED_WIDTH (sizeof "99.9 MB" - 1)
#define ERROR_WIDTH 6 /* " ±100%" */
#define GAP 2

static const struct {
    zp_metric metric;
    const char *title, *key;
} offered[ZP_MOST_COST_COLUMNS] = {
    {ZP_METRIC_TIME, "time", "total_us"},      {ZP_METRIC_WAIT, "wait", "wait_us"},
    {ZP_METRIC_CALLS, "calls", "calls"},       {ZP_METRIC_ALLOCS, "allocs", "allocs"},
    {ZP_METRIC_ALLOC_BYTES, "bytes", "bytes"}, {ZP_METRIC_COPIES, "copies", "copies"},
};

static size_t position_of(zp_metric metric) {
    size_t position = 0;
    while (offered[position].metric != metric) position++;
    return position;
}

static size_t width_of(const zp_page *page, zp_metric metric, int64_t total) {
    size_t width = strlen(zp_count(total).text), title = strlen(offered[position_of(metric)].title);
    if (zp_metrics[metric].unit != ZP_UNIT_COUNT) width = SCALED_WIDTH;
    if (page && page->estimates.of_metric[metric])
        width += zp_metrics[metric].unit == ZP_UNIT_BYTES ? 1 + ERROR_WIDTH : 1;
    return GAP + (width > title ? width : title);
}

zp_cost_table zp_cost_table_for(const zp_selection *selection, const zp_page *page,
                                unsigned percent) {
    zp_cost_table table = {selection, {ZP_METRIC_TIME}, .width = 1 + 2 * (SHARE_WIDTH + GAP)};
    size_t room = page && page->style.cuts_text ? page->style.width * percent / 100 : SIZE_MAX;
    for (size_t i = 0; i < ZP_MOST_COST_COLUMNS; i++) {
        zp_metric metric = offered[i].metric;
        int64_t total = zp_total(selection, metric);
        if (page ? total <= 0 : !zp_metric_is_recorded(selection->profile, metric)) continue;
        if (table.count > 0 && table.width + width_of(page, metric, total) > room) continue;
        table.width += width_of(page, metric, total);
        size_t position = table.count++;
        if (table.whole <= 0 && total > 0 && metric != ZP_METRIC_CALLS) {
            memmove(table.metrics + 1, table.metrics, position * sizeof *table.metrics);
            table.whole = total;
            position = 0;
        }
        table.metrics[position] = metric;
    }
    return table;
}

void zp_cost_table_clear(zp_cost_table *table) {
    for (size_t i = 0; i < table->count; i++) free(table->sums[i]);
    free(table->self);
    memset(table->sums, 0, sizeof table->sums);
    table->self = NULL;
}

bool zp_cost_table_has_cost(const zp_cost_table *table, size_t row) {
    for (size_t i = 0; i < table->count; i++)
        if (table->sums[i] && table->sums[i][row] > 0) return true;
    return false;
}

int64_t *zp_cost_table_scores(const zp_cost_table *table, size_t count) {
    int64_t *scores = zp_allocate(count, sizeof *scores);
    for (size_t row = 0; row < count; row++)
        if (zp_cost_table_has_cost(table, row)) scores[row] = table->sums[0][row] + 1;
    return scores;
}

zp_grid *zp_cost_table_grid(const zp_cost_table *table, const zp_column *rest, zp_page *page) {
    zp_column columns[ZP_GRID_MAX_COLUMNS + 1] = {{"total", ZP_COLUMN_FIGURE},
                                                  {"self", ZP_COLUMN_FIGURE}};
    size_t count = 2;
    for (size_t i = 0; i < table->count; i++)
        columns[count++].title = offered[position_of(table->metrics[i])].title;
    while (rest->title) columns[count++] = *rest++;
    return zp_page_grid(page, columns, 1);
}

void zp_cost_table_print_row(const zp_cost_table *table, size_t row, zp_grid *grid) {
    bool has_cost = zp_cost_table_has_cost(table, row), has_share = has_cost && table->whole > 0;
    zp_grid_share(grid, has_share ? table->sums[0] : NULL, row, table->whole);
    zp_grid_share(grid, has_share ? table->self : NULL, row, table->whole);
    for (size_t i = 0; i < table->count; i++)
        zp_grid_amount(grid, table->metrics[i], has_cost ? table->sums[i] : NULL, row);
}

void zp_cost_table_describe_row(const zp_cost_table *table, size_t row, json_object *object) {
    for (size_t i = 0; i < ZP_MOST_COST_COLUMNS; i++)
        json_object_object_add(object, offered[i].key, NULL);
    for (size_t i = 0; i < table->count; i++)
        zp_json_set_amount(object, offered[position_of(table->metrics[i])].key, table->metrics[i],
                           table->sums[i], row);
    zp_json_set_amount(object, "self_us", ZP_METRIC_TIME,
                       table->metrics[0] == ZP_METRIC_TIME ? table->self : NULL, row);
}
