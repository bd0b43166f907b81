/* Copies: the totals, and the places that copy, by what was spent inside their copies. */
#include <stdlib.h>
#include <string.h>

#include "analysis/calls/lines.h"
#include "analysis/costs/ranking.h"
#include "analysis/memory/copies.h"
#include "analysis/source/names.h"
#include "output/figures.h"
#include "report/functions.h"
#include "report/section.h"

#define ROWS 5
/* The summary leaves out a row that is this many times smaller than the first. */
#define NEGLIGIBLE_RATIO 8
/* And one of small copies with less than this share of the CPU, if the samples can tell. */
#define NOTABLE_SHARE 0.02
#define ENOUGH_SAMPLES 100

typedef struct {
    zp_copies copies;
    zp_costs inside;
} copy_table;

static void open_table(const zp_report *report, copy_table *table) {
    zp_groups clauses = zp_group_by_clause(report->mine);
    table->copies = zp_copies_find(report->mine, &clauses);
    table->inside = (zp_costs){.selection = report->mine, .groups = &table->copies.inside};
    free(clauses.of_stack);
}

static void close_table(copy_table *table) {
    zp_costs_free(&table->inside);
    zp_copies_free(&table->copies);
}

static int64_t spent_inside(copy_table *table, zp_metric metric, size_t place) {
    const int64_t *sums = zp_costs_of(&table->inside, metric);
    return sums ? sums[place] : 0;
}

/* A constructor copy also moves the bytes of the bytewise copies inside it. */
static int64_t bytes_moved(copy_table *table, size_t id) {
    const zp_copy_place *place = &table->copies.places.items[id];
    bool is_outer = place->kind == ZP_COPY_KIND_CONSTRUCTOR;
    return place->bytes + (is_outer ? spent_inside(table, ZP_METRIC_COPY_BYTES, id) : 0);
}

/* By measured time and a guess at it from the exact figures, which decides in a short run. */
static zp_ranking rank_places(const zp_report *report, copy_table *table) {
    const zp_report_options *options = report->options;
    const double ns_per_copy = 3, ns_per_byte = 0.05, ns_per_alloc = 40;
    bool is_brief = options->view == ZP_VIEW_SUMMARY && !options->json && !options->rows;
    double notable_ns = is_brief && zp_total(report->mine, ZP_METRIC_SAMPLES) >= ENOUGH_SAMPLES
                            ? NOTABLE_SHARE * (double)zp_total(report->mine, ZP_METRIC_CPU)
                            : 0;
    size_t count = table->copies.places.count;
    int64_t *scores = zp_allocate(count, sizeof *scores);
    for (size_t id = 1; id < count; id++) {
        const zp_copy_place *place = &table->copies.places.items[id];
        if (!place->copies || (place->kind == ZP_COPY_KIND_NESTED && !options->json)) continue;
        double ns = (double)spent_inside(table, ZP_METRIC_CPU, id) +
                    ns_per_alloc * (double)spent_inside(table, ZP_METRIC_ALLOCS, id) +
                    ns_per_byte * (double)bytes_moved(table, id) +
                    ns_per_copy * (double)place->copies;
        if (zp_copies_are_small(place) && ns < notable_ns) continue;
        scores[id] = ns < (double)INT64_MAX ? (int64_t)ns : INT64_MAX;
    }
    zp_ranking top = zp_rank(scores, count, zp_report_rows(report, ROWS));
    while (is_brief && top.count &&
           scores[top.ids[top.count - 1]] < scores[top.ids[0]] / NEGLIGIBLE_RATIO)
        top.count--;
    free(scores);
    return top;
}

static char *what_is_copied(const zp_report *report, const zp_copy_place *place) {
    if (place->is_allocators) return zp_format("(by the allocator)");
    char *type = zp_copy_type_name(report->mine, place);
    bool is_array = type && strstr(type, "[]"); /* which only a bytewise copy can be */
    if (place->kind == ZP_COPY_KIND_CONSTRUCTOR || is_array) return type;
    char *text = type ? zp_format("%s (bytewise)", type) : zp_format("(bytewise)");
    free(type);
    return text;
}

static bool may_allocate(const zp_copy_place *place) {
    return place->has_lines && place->kind == ZP_COPY_KIND_CONSTRUCTOR;
}

static void print_place(const zp_report *report, copy_table *table, size_t id, bool shows_allocs,
                        zp_grid *grid) {
    const ecoprof *profile = report->profile;
    const zp_copy_place *place = &table->copies.places.items[id];
    const ecoprof_frame *frame = &profile->frames.items[place->clause];
    const char *about = place->is_estimate ? "~" : "";
    zp_grid_share(grid, place->has_lines ? zp_costs_of(&table->inside, ZP_METRIC_CPU) : NULL, id,
                  zp_total(report->mine, ZP_METRIC_CPU));
    if (may_allocate(place))
        zp_grid_amount(grid, ZP_METRIC_ALLOCS, zp_costs_of(&table->inside, ZP_METRIC_ALLOCS), id);
    else
        zp_grid_text(grid, shows_allocs && place->has_lines ? "-" : NULL);
    zp_grid_take(grid, zp_format("%s%s", about, zp_count(place->copies).text));
    zp_grid_take(grid, zp_format("%s%s", about, zp_bytes(bytes_moved(table, id)).text));
    zp_grid_take(grid, what_is_copied(report, place));
    zp_grid_place(grid, profile, frame);
    zp_grid_take(grid, zp_frame_code(profile, frame));
}

static void print_heading(const zp_report *report, copy_table *table, zp_page *page) {
    const zp_selection *mine = report->mine;
    int64_t constructor = zp_total(mine, ZP_METRIC_CONSTRUCTOR_COPIES);
    int64_t cpu = zp_total(mine, ZP_METRIC_CPU);
    bool has_lines = false;
    for (size_t id = 1; id < table->copies.places.count; id++)
        has_lines |= table->copies.places.items[id].has_lines;
    char *cost = !has_lines ? zp_format("; -g would add their lines and cost")
                 : cpu
                     ? zp_format(", %s of CPU inside them",
                                 zp_percent(cpu - spent_inside(table, ZP_METRIC_CPU, 0), cpu).text)
                     : zp_format("%s", "");
    zp_page_heading(page, "Copies", ": %s by constructor, %s bytewise, %s%s",
                    zp_count(constructor).text,
                    zp_count(zp_total(mine, ZP_METRIC_COPIES) - constructor).text,
                    zp_bytes(zp_total(mine, ZP_METRIC_COPY_BYTES)).text, cost);
    free(cost);
}

static void print(const zp_report *report, zp_page *page) {
    static const zp_column columns[] = {{"cpu", ZP_COLUMN_FIGURE},    {"allocs", ZP_COLUMN_FIGURE},
                                        {"copies", ZP_COLUMN_FIGURE}, {"copied", ZP_COLUMN_FIGURE},
                                        {"type", ZP_COLUMN_NAME},     {"where", ZP_COLUMN_PLACE},
                                        {"", ZP_COLUMN_TEXT},         {0}};
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_COPIES)) return;
    if (zp_total(report->mine, ZP_METRIC_COPIES) == 0) {
        zp_page_heading(page, "Copies", ": none");
        return;
    }
    copy_table table;
    open_table(report, &table);
    print_heading(report, &table, page);
    zp_ranking top = rank_places(report, &table);
    zp_grid *grid = zp_page_grid(page, columns, 2 * ROWS);
    bool shows_allocs = false;
    for (size_t i = 0; i < top.count; i++)
        shows_allocs |= may_allocate(&table.copies.places.items[top.ids[i]]);
    for (size_t i = 0; i < top.count; i++)
        print_place(report, &table, top.ids[i], shows_allocs, grid);
    free(top.ids);
    close_table(&table);
}

static void describe_place(const zp_report *report, copy_table *table, size_t id,
                           json_object *row) {
    static const struct {
        const char *key;
        zp_metric metric;
    } costs[] = {{"cpu_us", ZP_METRIC_CPU},
                 {"allocs", ZP_METRIC_ALLOCS},
                 {"alloc_bytes", ZP_METRIC_ALLOC_BYTES}};
    const ecoprof *profile = report->profile;
    const zp_copy_place *place = &table->copies.places.items[id];
    const ecoprof_frame *frame = &profile->frames.items[place->clause];
    char *code = zp_frame_clause(profile, frame);
    zp_json_set_text(row, "kind",
                     place->kind == ZP_COPY_KIND_CONSTRUCTOR ? "constructor" : "bytewise");
    zp_json_set_text(row, "type", ecoprof_text(profile, place->type));
    zp_json_set_text(row, "function", zp_function_name(profile, frame->function, false));
    zp_json_set_place(row, profile, frame->file, frame->line);
    zp_json_set_text(row, "code", code);
    zp_json_set_number(row, "copies", place->copies);
    zp_json_set_number(row, "bytes", place->bytes);
    json_object_object_add(row, "estimated", json_object_new_boolean(place->is_estimate));
    bool is_nested = place->kind == ZP_COPY_KIND_NESTED;
    json_object_object_add(row, "nested", json_object_new_boolean(is_nested));
    for (size_t i = 0; i < ZP_COUNT_OF(costs); i++) {
        const int64_t *sums = zp_costs_of(&table->inside, costs[i].metric);
        zp_json_set_amount(row, costs[i].key, costs[i].metric,
                           place->has_lines && !is_nested ? sums : NULL, id);
    }
    free(code);
}

static void describe(const zp_report *report, json_object *root) {
    const zp_selection *mine = report->mine;
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_COPIES)) return;
    json_object *totals = zp_json_set_object(root, "copies");
    int64_t constructor = zp_total(mine, ZP_METRIC_CONSTRUCTOR_COPIES);
    zp_json_set_number(totals, "bytewise", zp_total(mine, ZP_METRIC_COPIES) - constructor);
    zp_json_set_number(totals, "constructor", constructor);
    zp_json_set_total(totals, "bytes", mine, ZP_METRIC_COPY_BYTES);

    copy_table table;
    open_table(report, &table);
    zp_ranking top = rank_places(report, &table);
    json_object *rows = zp_json_set_array(root, "copy_lines");
    for (size_t i = 0; i < top.count; i++)
        describe_place(report, &table, top.ids[i], zp_json_add_row(rows));
    free(top.ids);
    close_table(&table);
}

const zp_section zp_section_copies = {ZP_IN_SUMMARY_AND_TEXT, print, ZP_IN_EVERY_VIEW, describe};
