/* Requests: a row for each route, with its latency and all that was spent on it. */
#include <stdlib.h>

#include "analysis/costs/ranking.h"
#include "analysis/trace/routes.h"
#include "output/figures.h"
#include "report/section.h"

#define SUMMARY_ROWS 4
#define OWN_VIEW_ROWS 40
#define STATUSES_SHOWN 3

enum { REQUESTS, CPU, WAIT, ALLOCS, BYTES, QUERIES, AMOUNT_COUNT };

static const struct {
    const char *key;
    zp_metric metric;
} amounts[AMOUNT_COUNT] = {
    [REQUESTS] = {"count", ZP_METRIC_REQUESTS}, [CPU] = {"cpu_us", ZP_METRIC_CPU},
    [WAIT] = {"wait_us", ZP_METRIC_WAIT},       [ALLOCS] = {"allocs", ZP_METRIC_ALLOCS},
    [BYTES] = {"bytes", ZP_METRIC_ALLOC_BYTES}, [QUERIES] = {"queries", ZP_METRIC_QUERIES},
};

typedef struct {
    int64_t *sums[AMOUNT_COUNT];
    zp_route_outcomes *outcomes;
    zp_ranking ranked;
} route_table;

/* The routes that took most CPU come first, and then the busiest. */
static route_table find_routes(const zp_report *report) {
    size_t count = report->profile->strings.count;
    route_table table = {.outcomes = zp_route_outcomes_find(report->profile)};
    int64_t *scores = zp_allocate(count, sizeof *scores);
    for (size_t k = 0; k < AMOUNT_COUNT; k++) {
        const int64_t *sums = table.sums[k] = zp_sum_by_route(report->selection, amounts[k].metric);
        for (size_t id = 1; sums && id < count; id++)
            scores[id] += k == CPU || k == REQUESTS ? sums[id] : sums[id] > 0;
    }
    table.ranked = zp_rank(scores, count, ZP_ALL_ROWS);
    free(scores);
    return table;
}

static void free_routes(const zp_report *report, route_table *table) {
    for (size_t k = 0; k < AMOUNT_COUNT; k++) free(table->sums[k]);
    zp_route_outcomes_free(report->profile, table->outcomes);
    free(table->ranked.ids);
}

/* "200", or with several "200 ×98, 500 ×2". */
static char *status_text(const zp_histogram *statuses) {
    const zp_bar *bars = statuses->bars.items;
    if (statuses->bars.count < 2) return bars ? zp_format("%d", (int)bars->value) : NULL;
    char *text = NULL;
    for (size_t i = 0; i < statuses->bars.count && i < STATUSES_SHOWN; i++) {
        bool is_cut = i + 1 == STATUSES_SHOWN && i + 1 < statuses->bars.count;
        char *longer =
            zp_format("%s%s%d ×%s%s", text ? text : "", text ? ", " : "", (int)bars[i].value,
                      zp_count(bars[i].count).text, is_cut ? ", …" : "");
        free(text);
        text = longer;
    }
    return text;
}

static void add_row(const zp_report *report, const route_table *table, ecoprof_string id,
                    zp_grid *grid) {
    const zp_histogram *latencies = &table->outcomes[id].latencies_ns;
    zp_grid_amount(grid, ZP_METRIC_REQUESTS, table->sums[REQUESTS], id);
    zp_grid_text(grid, latencies->total ? zp_duration(zp_percentile(latencies, 50)).text : "-");
    zp_grid_text(grid, latencies->total ? zp_duration(zp_percentile(latencies, 99)).text : "-");
    for (size_t k = CPU; k < AMOUNT_COUNT; k++) {
        bool is_blank = k == QUERIES && !zp_total(report->selection, ZP_METRIC_QUERIES);
        zp_grid_amount(grid, amounts[k].metric, is_blank ? NULL : table->sums[k], id);
    }
    zp_grid_text(grid, id ? ecoprof_text(report->profile, id) : "(outside requests)");
    zp_grid_take(grid, status_text(&table->outcomes[id].statuses));
}

static void print_table(const zp_report *report, const route_table *table, zp_page *page) {
    static const zp_column columns[] = {{"count", ZP_COLUMN_FIGURE},
                                        {"p50", ZP_COLUMN_FIGURE},
                                        {"p99", ZP_COLUMN_FIGURE},
                                        {"cpu", ZP_COLUMN_FIGURE},
                                        {"blocked", ZP_COLUMN_FIGURE},
                                        {"allocs", ZP_COLUMN_FIGURE},
                                        {"bytes", ZP_COLUMN_FIGURE},
                                        {"queries", ZP_COLUMN_FIGURE},
                                        {"route", ZP_COLUMN_TEXT},
                                        {"status", ZP_COLUMN_TEXT},
                                        {0}};
    bool is_own_view = report->options->view == ZP_VIEW_REQUESTS;
    size_t rows = is_own_view && !report->options->rows ? OWN_VIEW_ROWS
                                                        : zp_report_rows(report, SUMMARY_ROWS);
    zp_page_heading(page, "Requests", ": %s on %s%s",
                    zp_count(zp_total(report->selection, ZP_METRIC_REQUESTS)).text,
                    zp_counted((int64_t)table->ranked.count, "route").text,
                    is_own_view ? "; --route RE narrows any view" : "; --requests has more");
    zp_grid *grid = zp_page_grid(page, columns, SUMMARY_ROWS);
    for (size_t i = 0; i < table->ranked.count && i < rows; i++)
        add_row(report, table, table->ranked.ids[i], grid);
    if (!is_own_view) return;
    if (!report->options->filters.route) add_row(report, table, 0, grid);
    if (table->ranked.count > rows)
        zp_page_paragraph(page, ZP_INK_PLAIN, "", "and %s; --rows N shows them",
                          zp_counted((int64_t)(table->ranked.count - rows), "more route").text);
}

static void print(const zp_report *report, zp_page *page) {
    route_table table = find_routes(report);
    if (table.ranked.count)
        print_table(report, &table, page);
    else if (report->options->view == ZP_VIEW_REQUESTS)
        zp_page_heading(page, "Requests", ": none%s",
                        zp_filters_narrow(&report->options->filters)
                            ? " after filters"
                            : ". zprof sees plain HTTP/1.x on the sockets that a process accepts; "
                              "mark other requests with ZPROF_SPAN(ZPROF_REQUEST, name)");
    free_routes(report, &table);
}

static void describe_outcomes(const zp_route_outcomes *outcomes, json_object *row) {
    static const struct {
        const char *key;
        unsigned percent;
    } percentiles[] = {{"p50_us", 50}, {"p90_us", 90}, {"p99_us", 99}, {"max_us", 100}};
    const zp_histogram *latencies = &outcomes->latencies_ns;
    zp_json_set_number(row, "answered", latencies->total);
    for (size_t i = 0; i < ZP_COUNT_OF(percentiles); i++) {
        int64_t ns = latencies->total ? zp_percentile(latencies, percentiles[i].percent) : 0;
        zp_json_set_amount(row, percentiles[i].key, ZP_METRIC_WAIT, latencies->total ? &ns : NULL,
                           0);
    }
    json_object *statuses = zp_json_set_object(row, "statuses");
    for (size_t i = 0; i < outcomes->statuses.bars.count; i++) {
        char key[16];
        snprintf(key, sizeof key, "%d", (int)outcomes->statuses.bars.items[i].value);
        zp_json_set_number(statuses, key, outcomes->statuses.bars.items[i].count);
    }
}

static void describe(const zp_report *report, json_object *root) {
    route_table table = find_routes(report);
    json_object *rows = zp_json_set_array(root, "routes");
    for (size_t i = 0; i < table.ranked.count && i < zp_report_rows(report, SUMMARY_ROWS); i++) {
        ecoprof_string id = table.ranked.ids[i];
        json_object *row = zp_json_add_row(rows);
        zp_json_set_text(row, "route", ecoprof_text(report->profile, id));
        for (size_t k = 0; k < AMOUNT_COUNT; k++)
            zp_json_set_amount(row, amounts[k].key, amounts[k].metric, table.sums[k], id);
        describe_outcomes(&table.outcomes[id], row);
    }
    free_routes(report, &table);
}

const zp_section zp_section_routes = {ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(REQUESTS), print,
                                      ZP_IN_EVERY_VIEW, describe};
