/* Sizes: the histogram of the blocks' sizes, for the whole run and for each line that allocates. */
#include <stdlib.h>

#include "analysis/calls/lines.h"
#include "analysis/costs/ranking.h"
#include "analysis/memory/sizes.h"
#include "analysis/source/names.h"
#include "output/figures.h"
#include "report/section.h"

enum { ROWS = 3, BAR_WIDTH = 30 };

typedef struct {
    zp_groups clauses;
    zp_sizes sizes;
    zp_ranking top;
} sized_lines;

/* A line that takes few blocks but most of the bytes is among the top too. */
static sized_lines find_lines(const zp_selection *mine, size_t limit) {
    static const zp_metric metrics[] = {ZP_METRIC_ALLOCS, ZP_METRIC_ALLOC_BYTES, ZP_METRIC_COUNT};
    sized_lines lines = {.clauses = zp_group_by_clause(mine)};
    zp_costs costs = {.selection = mine, .groups = &lines.clauses};
    lines.sizes = zp_sizes_by(mine, &lines.clauses);
    lines.top = zp_rank_by_shares(&costs, metrics, limit);
    zp_costs_free(&costs);
    return lines;
}

static void free_lines(sized_lines *lines) {
    free(lines->clauses.of_stack);
    free(lines->top.ids);
    zp_sizes_free(&lines->sizes);
}

static zp_histogram histogram_of_all(const sized_lines *lines) {
    zp_histogram all = {0};
    for (uint32_t id = 0; id < lines->clauses.count; id++)
        zp_histogram_add(&all, &lines->sizes, id);
    return all;
}

static char *range_text(zp_size_range range) {
    if (range.least_bytes == range.most_bytes)
        return zp_format("%s", zp_count(range.most_bytes).text);
    return zp_format("%s–%s", zp_count(range.least_bytes).text, zp_count(range.most_bytes).text);
}

/* An estimated count was rounded, which could put the mean outside its range. */
static char *mean_text(int64_t allocs, int64_t bytes, zp_size_range range, bool is_estimate) {
    int64_t mean = (bytes + allocs / 2) / allocs;
    if (mean < range.least_bytes) mean = range.least_bytes;
    if (mean > range.most_bytes) mean = range.most_bytes;
    return zp_format("%s%s", is_estimate ? "~" : "", zp_count(mean).text);
}

static char *bar_of(int64_t allocs, int64_t most_allocs) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    static const char full[] = "██████████████████████████████";
    int length = (int)(8.0 * BAR_WIDTH * (double)allocs / (double)most_allocs + 0.5);
    int cell_bytes = (sizeof full - 1) / BAR_WIDTH;
    return zp_format("%.*s%s", length / 8 * cell_bytes, full, eighths[length % 8]);
}

/* `range` is NULL if the sizes are not known. */
static void add_figures(zp_grid *grid, int64_t allocs, int64_t bytes, const zp_size_range *range,
                        bool is_estimate) {
    zp_grid_amount(grid, ZP_METRIC_ALLOCS, &allocs, 0);
    zp_grid_amount(grid, ZP_METRIC_ALLOC_BYTES, &bytes, 0);
    zp_grid_take(grid, range ? range_text(*range) : zp_format("not known"));
    zp_grid_take(grid, range ? mean_text(allocs, bytes, *range, is_estimate) : NULL);
}

static void add_classes(zp_grid *grid, const zp_histogram *histogram) {
    int64_t most_allocs = 0;
    for (size_t i = 0; i <= ZP_UNKNOWN_SIZE; i++)
        if (histogram->classes[i].allocs > most_allocs) most_allocs = histogram->classes[i].allocs;
    for (size_t i = 0; i <= ZP_UNKNOWN_SIZE; i++) {
        const zp_size_class *sums = &histogram->classes[i];
        if (!sums->allocs) continue;
        bool is_known = i != ZP_UNKNOWN_SIZE;
        zp_size_range range = is_known ? zp_range_of_class(histogram, i) : (zp_size_range){0};
        add_figures(grid, sums->allocs, sums->bytes, is_known ? &range : NULL,
                    histogram->is_estimate);
        zp_grid_take(grid, zp_format("%s", zp_percent(sums->allocs, histogram->allocs).text));
        zp_grid_take(grid, bar_of(sums->allocs, most_allocs));
    }
}

static bool has_one_class(const zp_histogram *histogram) {
    for (size_t i = 0; i <= ZP_UNKNOWN_SIZE; i++)
        if (histogram->classes[i].allocs == histogram->allocs) return true;
    return false;
}

static void add_line(zp_grid *grid, const ecoprof *profile, const zp_histogram *histogram,
                     ecoprof_id clause) {
    const ecoprof_frame *frame = &profile->frames.items[clause];
    zp_size_range range;
    bool is_known = zp_range_of_histogram(histogram, &range);
    for (size_t i = 0; zp_grid_row_count(grid) && i < grid->column_count; i++)
        zp_grid_text(grid, NULL);
    add_figures(grid, histogram->allocs, histogram->bytes, is_known ? &range : NULL,
                histogram->is_estimate);
    char *place = zp_place(profile, frame->function, frame->file, frame->line);
    char *code = zp_frame_code(profile, frame);
    zp_grid_text(grid, NULL);
    zp_grid_take(grid, zp_format("%s%s%s", place, *place ? "  " : "", code));
    free(code);
    free(place);
    if (!has_one_class(histogram)) add_classes(grid, histogram);
}

static void print(const zp_report *report, zp_page *page) {
    zp_column columns[] = {{"allocs", ZP_COLUMN_FIGURE},
                           {"bytes", ZP_COLUMN_FIGURE},
                           {"size in B", ZP_COLUMN_FIGURE},
                           {"mean", ZP_COLUMN_FIGURE},
                           {"share", ZP_COLUMN_FIGURE},
                           {"", ZP_COLUMN_TEXT},
                           {0}};
    const char *lack = zp_sizes_lack(report->profile);
    if (lack) {
        zp_page_heading(page, "Sizes", ": %s", lack);
        return;
    }
    sized_lines lines = find_lines(report->mine, zp_report_rows(report, ROWS));
    zp_histogram all = histogram_of_all(&lines);
    if (all.allocs) {
        zp_page_heading(page, "Sizes", " of %s; a range gives the bounds of size classes",
                        zp_total_figure(report->selection, ZP_METRIC_ALLOCS, "allocation").text);
        add_classes(zp_page_grid(page, columns, ROWS), &all);
        zp_page_heading(page, "Sizes by line", ", library cost included");
    } else {
        zp_page_heading(page, "Sizes", ": no allocation was %s",
                        zp_profile_is_light(report->profile) ? "sampled" : "counted");
    }
    zp_grid *grid = zp_page_grid(page, columns, ROWS);
    for (size_t i = 0; i < lines.top.count; i++) {
        zp_histogram histogram = {0};
        zp_histogram_add(&histogram, &lines.sizes, lines.top.ids[i]);
        if (histogram.allocs) add_line(grid, report->profile, &histogram, lines.top.ids[i]);
    }
    free_lines(&lines);
}

static void describe_histogram(const zp_histogram *histogram, json_object *object) {
    zp_json_set_number(object, "allocs", histogram->allocs);
    zp_json_set_number(object, "bytes", histogram->bytes);
    zp_size_range range = {0};
    bool is_known = zp_range_of_histogram(histogram, &range);
    zp_json_set_amount(object, "min_bytes", ZP_METRIC_ALLOC_BYTES,
                       is_known ? &range.least_bytes : NULL, 0);
    zp_json_set_amount(object, "max_bytes", ZP_METRIC_ALLOC_BYTES,
                       is_known ? &range.most_bytes : NULL, 0);
    zp_json_set_flag(object, "class_bounds", !range.is_exact);
    zp_json_set_flag(object, "estimated", histogram->is_estimate);
    json_object *classes = zp_json_set_array(object, "classes");
    for (size_t i = 0; i <= ZP_UNKNOWN_SIZE; i++) {
        if (!histogram->classes[i].allocs) continue;
        json_object *row = zp_json_add_row(classes);
        int64_t bound = zp_class_most_bytes(i);
        zp_json_set_amount(row, "up_to_bytes", ZP_METRIC_ALLOC_BYTES,
                           i == ZP_UNKNOWN_SIZE ? NULL : &bound, 0);
        zp_json_set_number(row, "allocs", histogram->classes[i].allocs);
        zp_json_set_number(row, "bytes", histogram->classes[i].bytes);
    }
}

static void describe_line(const zp_report *report, const sized_lines *lines, ecoprof_id clause,
                          json_object *row) {
    const ecoprof *profile = report->profile;
    const ecoprof_frame *frame = &profile->frames.items[clause];
    char *code = zp_frame_clause(profile, frame);
    zp_json_set_place(row, profile, frame->file, frame->line);
    zp_json_set_text(
        row, "function",
        zp_function_name(profile, frame->function, report->options->filters.full_names));
    zp_json_set_text(row, "code", code);
    free(code);
    zp_histogram histogram = {0};
    zp_histogram_add(&histogram, &lines->sizes, clause);
    describe_histogram(&histogram, row);
}

static void describe(const zp_report *report, json_object *root) {
    const char *lack = zp_sizes_lack(report->profile);
    zp_json_set_text(root, "no_sizes", lack);
    json_object_object_add(root, "all_sizes", NULL);
    json_object_object_add(root, "sizes", NULL);
    if (lack) return;
    sized_lines lines = find_lines(report->mine, zp_report_top_json_rows(report));
    zp_histogram all = histogram_of_all(&lines);
    describe_histogram(&all, zp_json_set_object(root, "all_sizes"));
    json_object *rows = zp_json_set_array(root, "sizes");
    for (size_t i = 0; i < lines.top.count; i++)
        describe_line(report, &lines, lines.top.ids[i], zp_json_add_row(rows));
    free_lines(&lines);
}

const zp_section zp_section_sizes = {ZP_IN_VIEW(SIZES), print, ZP_IN_VIEW(SIZES), describe};
