/* Waits: blocked time by path and by thread, split by what was waited for. */
#include <stdlib.h>
#include <string.h>

#include "output/figures.h"
#include "report/functions.h"
#include "report/paths.h"
#include "report/section.h"

#define PATH_ROWS 4
#define THREAD_ROWS 3
/* Every worker of a pool is idle for most of a run, which must not hide a lock or a slow read. */
#define IDLE_DISCOUNT 100

enum { LOCK, IO, IDLE, KIND_COUNT };

static const struct {
    const char *name, *key;
} kinds[KIND_COUNT] = {{"lock", "lock_us"}, {"io", "io_us"}, {"idle", "idle_us"}};

typedef struct {
    int64_t *ns[KIND_COUNT], *counts;
    zp_ranking top;
} wait_sums;

static size_t kind_named(const char *name) {
    size_t kind = 0;
    while (kind < IDLE && strcmp(name, kinds[kind].name) != 0) kind++;
    return kind;
}

/* By the nodes of `tree`, or without one by thread. */
static wait_sums sum_waits(const zp_selection *selection, const zp_tree *tree, size_t limit) {
    const ecoprof *profile = selection->profile;
    size_t count = tree ? tree->nodes.count : profile->threads.count;
    wait_sums sums = {.counts = zp_allocate(count, sizeof(int64_t))};
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        sums.ns[kind] = zp_allocate(count, sizeof(int64_t));
    zp_metric_rows rows = zp_metric_rows_in(profile, ZP_METRIC_WAIT);
    const int64_t *names = ecoprof_find_column(rows.table, "kind", ECOPROF_STRING);
    const int64_t *counts = ecoprof_find_column(rows.table, "waits", ECOPROF_AMOUNT);
    int64_t *scores = zp_allocate(count, sizeof *scores);
    for (size_t row = 0; row < rows.row_count; row++) {
        if (!zp_selection_keeps(selection, &rows, row)) continue;
        size_t kind = names ? kind_named(ecoprof_text(profile, (ecoprof_string)names[row])) : IDLE;
        size_t id = tree           ? tree->groups.of_stack[rows.stacks[row]]
                    : rows.threads ? (size_t)rows.threads[row]
                                   : 0;
        sums.ns[kind][id] += rows.amounts[row];
        sums.counts[id] += counts ? counts[row] : 0;
        scores[id] += 1 + rows.amounts[row] / (kind == IDLE ? IDLE_DISCOUNT : 1);
    }
    sums.top = zp_rank(scores, count, limit);
    free(scores);
    return sums;
}

static void free_sums(wait_sums *sums) {
    for (size_t kind = 0; kind < KIND_COUNT; kind++) free(sums->ns[kind]);
    free(sums->counts);
    free(sums->top.ids);
}

static void find_totals(const zp_report *report, int64_t totals[KIND_COUNT]) {
    wait_sums threads = sum_waits(report->selection, NULL, 1);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        for (size_t id = 0; id < report->profile->threads.count; id++)
            totals[kind] += threads.ns[kind][id];
    free_sums(&threads);
}

static zp_grid *add_grid(zp_page *page, zp_column place, zp_column name, unsigned weight) {
    const zp_column columns[] = {{"lock", ZP_COLUMN_FIGURE},
                                 {"I/O", ZP_COLUMN_FIGURE},
                                 {"idle", ZP_COLUMN_FIGURE},
                                 {"waits", ZP_COLUMN_FIGURE},
                                 place,
                                 name,
                                 {0}};
    return zp_page_grid(page, columns, weight);
}

static void add_figures(zp_grid *grid, const wait_sums *sums, size_t id) {
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        zp_grid_amount(grid, ZP_METRIC_WAIT, sums->ns[kind], id);
    zp_grid_text(grid, zp_count(sums->counts[id]).text);
}

static void print_paths(const zp_report *report, zp_page *page) {
    zp_tree tree = zp_tree_build(report->mine, ZP_TREE_BY_LINE);
    wait_sums sums = sum_waits(report->mine, &tree, zp_report_rows(report, PATH_ROWS));
    zp_names names = zp_path_names(&tree, sums.top, &report->mine->filters);
    zp_grid *grid = add_grid(page, (zp_column){"where", ZP_COLUMN_PLACE},
                             (zp_column){"path", ZP_COLUMN_NAME}, PATH_ROWS);
    for (size_t i = 0; i < sums.top.count; i++) {
        const ecoprof_frame *frame = zp_node_frame(&tree, sums.top.ids[i]);
        add_figures(grid, &sums, sums.top.ids[i]);
        zp_grid_place(grid, report->profile, frame);
        zp_grid_path(grid, &tree, sums.top.ids[i], &names, ZP_METRIC_WAIT);
    }
    zp_names_free(&names);
    free_sums(&sums);
    zp_tree_free(&tree);
}

static void print_threads(const zp_report *report, zp_page *page) {
    wait_sums sums = sum_waits(report->selection, NULL, zp_report_rows(report, THREAD_ROWS));
    zp_grid *grid = add_grid(page, (zp_column){"tid", ZP_COLUMN_FIGURE},
                             (zp_column){"thread", ZP_COLUMN_TEXT}, THREAD_ROWS);
    for (size_t i = 0; i < sums.top.count; i++) {
        const ecoprof_thread *thread = &report->profile->threads.items[sums.top.ids[i]];
        add_figures(grid, &sums, sums.top.ids[i]);
        zp_grid_take(grid, zp_format("%u", thread->tid));
        zp_grid_text(grid, ecoprof_text(report->profile, thread->name));
    }
    free_sums(&sums);
}

static zp_figure duration_or_none(int64_t ns) {
    return ns ? zp_duration(ns) : (zp_figure){"none"};
}

static void print(const zp_report *report, zp_page *page) {
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_WAIT)) return;
    int64_t totals[KIND_COUNT] = {0};
    find_totals(report, totals);
    zp_page_heading(page, "Waits", ": %s on locks, %s on I/O, %s idle or asleep",
                    duration_or_none(totals[LOCK]).text, duration_or_none(totals[IO]).text,
                    duration_or_none(totals[IDLE]).text);
    print_paths(report, page);
    if (report->profile->threads.count > 2) print_threads(report, page);
}

static json_object *describe_row(json_object *rows, const wait_sums *sums, size_t id) {
    json_object *row = zp_json_add_row(rows);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        zp_json_set_amount(row, kinds[kind].key, ZP_METRIC_WAIT, sums->ns[kind], id);
    zp_json_set_number(row, "waits", sums->counts[id]);
    return row;
}

static void describe_paths(const zp_report *report, json_object *rows) {
    zp_tree tree = zp_tree_build(report->selection, ZP_TREE_BY_LINE);
    wait_sums sums = sum_waits(report->selection, &tree, zp_report_top_json_rows(report));
    for (size_t i = 0; i < sums.top.count; i++)
        zp_path_describe(&tree, sums.top.ids[i], report->options->filters.full_names,
                         describe_row(rows, &sums, sums.top.ids[i]));
    free_sums(&sums);
    zp_tree_free(&tree);
}

static void describe_threads(const zp_report *report, json_object *rows) {
    wait_sums sums = sum_waits(report->selection, NULL, zp_report_rows(report, THREAD_ROWS));
    for (size_t i = 0; i < sums.top.count; i++) {
        const ecoprof_thread *thread = &report->profile->threads.items[sums.top.ids[i]];
        json_object *row = describe_row(rows, &sums, sums.top.ids[i]);
        zp_json_set_text(row, "name", ecoprof_text(report->profile, thread->name));
        zp_json_set_number(row, "tid", thread->tid);
    }
    free_sums(&sums);
}

static void describe(const zp_report *report, json_object *root) {
    json_object_object_add(root, "waits", NULL);
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_WAIT)) return;
    json_object *waits = zp_json_set_object(root, "waits");
    int64_t totals[KIND_COUNT] = {0};
    find_totals(report, totals);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        zp_json_set_amount(waits, kinds[kind].key, ZP_METRIC_WAIT, totals, kind);
    describe_paths(report, zp_json_set_array(waits, "paths"));
    describe_threads(report, zp_json_set_array(waits, "threads"));
}

const zp_section zp_section_waits = {ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(REQUESTS) |
                                         ZP_IN_VIEW(WAITS),
                                     print, ZP_IN_EVERY_VIEW, describe};
