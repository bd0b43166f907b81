/* Subsystems: how many tasks, jobs, messages, queries and requests there were, and the busiest of
 * them by name, each with the user's line that began most of them. */
#include <stdlib.h>
#include <string.h>

#include "analysis/costs/ranking.h"
#include "containers/map.h"
#include "output/figures.h"
#include "report/functions.h"
#include "report/section.h"

#define ROWS 3

static const struct {
    const char *one, *many;
    zp_metric metric;
} categories[] = {
    {"task", "tasks", ZP_METRIC_TASKS},          {"job", "jobs", ZP_METRIC_JOBS},
    {"message", "messages", ZP_METRIC_MESSAGES}, {"query", "queries", ZP_METRIC_QUERIES},
    {"request", "requests", ZP_METRIC_REQUESTS},
};
/* Requests have a section of their own. */
#define LISTED_CATEGORIES (ZP_COUNT_OF(categories) - 1)

typedef struct {
    size_t category;
    ecoprof_string name;
    int64_t count, span_ns, most_in_a_row;
    ecoprof_id stack; /* of the row that has most */
} named_span;

typedef struct {
    ZP_ARRAY(named_span) spans;
    zp_map indexes; /* by category and name, plus 1 */
    zp_ranking top;
} span_list;

static void add_category(const zp_selection *selection, size_t category, span_list *list) {
    zp_metric_rows rows = zp_metric_rows_in(selection->profile, categories[category].metric);
    const int64_t *names = ecoprof_find_column(rows.table, "name", ECOPROF_STRING);
    const int64_t *kinds = ecoprof_find_column(rows.table, "category", ECOPROF_STRING);
    const int64_t *times = ecoprof_find_column(rows.table, "span_ns", ECOPROF_AMOUNT);
    for (size_t row = 0; names && kinds && times && row < rows.row_count; row++) {
        const char *kind = ecoprof_text(selection->profile, (ecoprof_string)kinds[row]);
        if (strcmp(kind, categories[category].one) != 0 ||
            !zp_selection_keeps(selection, &rows, row))
            continue;
        uint32_t *index = zp_map_at(&list->indexes, (category + 1) << 32 | (uint64_t)names[row]);
        if (!*index) {
            ZP_PUSH(&list->spans,
                    (named_span){.category = category, .name = (ecoprof_string)names[row]});
            *index = (uint32_t)list->spans.count;
        }
        named_span *span = &list->spans.items[*index - 1];
        span->count += rows.amounts[row];
        span->span_ns += times[row];
        if (rows.amounts[row] <= span->most_in_a_row) continue;
        span->most_in_a_row = rows.amounts[row];
        span->stack = selection->shown[rows.stacks[row]];
    }
}

/* By time where that was measured, and otherwise by count. */
static span_list find_spans(const zp_report *report, size_t limit) {
    span_list list = {0};
    for (size_t category = 0; category < LISTED_CATEGORIES; category++)
        add_category(report->mine, category, &list);
    int64_t *scores = zp_allocate(list.spans.count + 1, sizeof *scores);
    for (size_t i = 0; i < list.spans.count; i++)
        scores[i] = list.spans.items[i].span_ns + list.spans.items[i].count;
    list.top = zp_rank(scores, list.spans.count, limit);
    free(scores);
    return list;
}

static void free_spans(span_list *list) {
    free(list->spans.items);
    zp_map_free(&list->indexes);
    free(list->top.ids);
}

/* Returns false if the profile does not have the category. */
static bool find_total(const zp_report *report, size_t category, int64_t *total) {
    const int64_t *whole = ecoprof_find_fact(report->profile, categories[category].many);
    *total = whole && !zp_filters_narrow(&report->options->filters)
                 ? *whole
                 : zp_total(report->selection, categories[category].metric);
    return whole != NULL;
}

/* NULL if there is nothing to say but, in the summary, what other sections say already. */
static char *totals_text(const zp_report *report) {
    char *text = NULL;
    bool is_news = false;
    for (size_t category = 0; category < ZP_COUNT_OF(categories); category++) {
        int64_t total;
        if (!find_total(report, category, &total) || !total) continue;
        zp_metric metric = categories[category].metric;
        is_news |= metric != ZP_METRIC_REQUESTS &&
                   (metric != ZP_METRIC_TASKS || report->options->view == ZP_VIEW_TEXT);
        char *longer =
            zp_format("%s%s%s %s", text ? text : "", text ? ", " : "", zp_count(total).text,
                      total == 1 ? categories[category].one : categories[category].many);
        free(text);
        text = longer;
    }
    if (is_news) return text;
    free(text);
    return NULL;
}

static void print(const zp_report *report, zp_page *page) {
    static const zp_column columns[] = {{"count", ZP_COLUMN_FIGURE}, {"time", ZP_COLUMN_FIGURE},
                                        {"kind", ZP_COLUMN_TEXT},    {"from", ZP_COLUMN_PLACE},
                                        {"name", ZP_COLUMN_TEXT},    {0}};
    const ecoprof *profile = report->profile;
    char *totals = totals_text(report);
    if (!totals) return;
    zp_page_heading(page, "Subsystems", ": %s", totals);
    free(totals);
    span_list list = find_spans(report, zp_report_rows(report, ROWS));
    zp_grid *grid = zp_page_grid(page, columns, ROWS);
    for (size_t i = 0; i < list.top.count; i++) {
        const named_span *span = &list.spans.items[list.top.ids[i]];
        const ecoprof_frame *frame = zp_stack_frame(profile, span->stack);
        zp_grid_text(grid, zp_count(span->count).text);
        zp_grid_text(grid, span->span_ns ? zp_duration(span->span_ns).text : NULL);
        zp_grid_text(grid, categories[span->category].one);
        zp_grid_place(grid, profile, frame);
        zp_grid_text(grid, ecoprof_text(profile, span->name));
    }
    free_spans(&list);
}

static void describe(const zp_report *report, json_object *root) {
    json_object *totals = NULL;
    for (size_t category = 0; category < ZP_COUNT_OF(categories); category++) {
        int64_t total;
        if (!find_total(report, category, &total)) continue;
        if (!totals) totals = zp_json_set_object(root, "subsystems");
        zp_json_set_number(totals, categories[category].many, total);
    }
    span_list list = find_spans(report, zp_report_rows(report, ROWS));
    json_object *rows = zp_json_set_array(root, "spans");
    for (size_t i = 0; i < list.top.count; i++) {
        const named_span *span = &list.spans.items[list.top.ids[i]];
        const ecoprof_frame *frame = zp_stack_frame(report->profile, span->stack);
        json_object *row = zp_json_add_row(rows);
        zp_json_set_text(row, "category", categories[span->category].one);
        zp_json_set_text(row, "name", ecoprof_text(report->profile, span->name));
        zp_json_set_number(row, "count", span->count);
        zp_json_set_amount(row, "time_us", ZP_METRIC_WAIT, span->span_ns ? &span->span_ns : NULL,
                           0);
        zp_json_set_place(row, report->profile, frame->file, frame->line);
    }
    free_spans(&list);
}

const zp_section zp_section_subsystems = {ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(REQUESTS), print,
                                          ZP_IN_EVERY_VIEW, describe};
