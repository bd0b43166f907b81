/* The memory beside the heap: the peak RSS where it is far above that, and the program's own
 * mappings by path. */
#include <stdlib.h>

#include "analysis/memory/mappings.h"
#include "output/figures.h"
#include "report/paths.h"
#include "report/rss.h"

#define ROWS 2
/* The summary leaves out mappings that come to less. */
#define NOTABLE_BYTES 8000000

static const char *const keys[ZP_MAPPED_COUNT] = {"anonymous_bytes", "file_bytes", "reserved_bytes",
                                                  "resident_bytes", "resident_at_peak_bytes"};

typedef struct {
    zp_tree tree;
    zp_mapped *by_node;
    zp_ranking top;
} top_paths;

static top_paths find_top_paths(const zp_selection *selection, size_t limit) {
    top_paths found = {.tree = zp_tree_build(selection, ZP_TREE_BY_LINE)};
    found.by_node = zp_allocate(found.tree.nodes.count, sizeof *found.by_node);
    zp_mappings_sum(selection, &found.tree.groups, found.by_node);
    found.top = zp_mappings_rank(found.by_node, found.tree.nodes.count, limit);
    return found;
}

static void free_top_paths(top_paths *found) {
    zp_tree_free(&found->tree);
    free(found->by_node);
    free(found->top.ids);
}

static int64_t mapped_bytes(const zp_mapped *sums) {
    return sums->bytes[ZP_MAPPED_ANONYMOUS] + sums->bytes[ZP_MAPPED_FILE] +
           sums->bytes[ZP_MAPPED_RESERVED];
}

static bool is_empty(const zp_mapped *sums) {
    return !mapped_bytes(sums) && !sums->bytes[ZP_MAPPED_RESIDENT_AT_PEAK];
}

static void print_paths(const zp_report *report, const zp_mapped *total, zp_page *page) {
    static const zp_column columns[] = {{"anonymous", ZP_COLUMN_FIGURE},
                                        {"files", ZP_COLUMN_FIGURE},
                                        {"reserved", ZP_COLUMN_FIGURE},
                                        {"in RSS", ZP_COLUMN_FIGURE},
                                        {"in peak RSS", ZP_COLUMN_FIGURE},
                                        {"mapped at", ZP_COLUMN_NAME},
                                        {0}};
    top_paths found = find_top_paths(report->mine, zp_report_rows(report, ROWS));
    zp_names names = zp_path_names(&found.tree, found.top, &report->options->filters);
    zp_grid *grid = zp_page_grid(page, columns, ROWS);
    for (size_t i = 0; i < found.top.count; i++) {
        const int64_t *bytes = found.by_node[found.top.ids[i]].bytes;
        for (zp_mapped_figure figure = 0; figure < ZP_MAPPED_COUNT; figure++)
            zp_grid_amount(grid, ZP_METRIC_MAPPED_BYTES, total->bytes[figure] ? bytes : NULL,
                           figure);
        zp_grid_path(grid, &found.tree, found.top.ids[i], &names, ZP_METRIC_MAPPED_BYTES);
    }
    zp_names_free(&names);
    free_top_paths(&found);
}

static void print(const zp_report *report, zp_page *page) {
    bool is_summary = report->options->view == ZP_VIEW_SUMMARY;
    bool has_rss =
        report->options->view != ZP_VIEW_GC_STATS && zp_rss_print_if_far_above_heap(report, page);
    zp_mapped total = zp_mappings_sum(report->selection, NULL, NULL);
    const int64_t *bytes = total.bytes;
    bool is_notable = bytes[ZP_MAPPED_ANONYMOUS] >= NOTABLE_BYTES ||
                      bytes[ZP_MAPPED_RESIDENT_AT_PEAK] >= NOTABLE_BYTES;
    if (is_summary ? !is_notable : is_empty(&total)) return;
    if (!has_rss || !is_summary) zp_page_blank(page);
    zp_page_paragraph(
        page, ZP_INK_HEADING, "Mapped at the end", ": %s anonymous, %s of files, %s only reserved",
        zp_bytes(bytes[ZP_MAPPED_ANONYMOUS]).text, zp_bytes(bytes[ZP_MAPPED_FILE]).text,
        zp_bytes(bytes[ZP_MAPPED_RESERVED]).text);
    print_paths(report, &total, page);
}

static void set_figures(const zp_mapped *sums, json_object *object) {
    zp_json_set_number(object, "mapped_bytes", mapped_bytes(sums));
    for (zp_mapped_figure figure = 0; figure < ZP_MAPPED_COUNT; figure++)
        zp_json_set_number(object, keys[figure], sums->bytes[figure]);
}

static void describe(const zp_report *report, json_object *root) {
    if (report->options->view != ZP_VIEW_GC_STATS)
        zp_rss_describe(report, zp_json_set_object(root, "rss"));
    json_object_object_add(root, "mappings", NULL);
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_MAPPED_BYTES)) return;
    json_object *object = zp_json_set_object(root, "mappings");
    zp_mapped total = zp_mappings_sum(report->selection, NULL, NULL);
    set_figures(&total, object);
    json_object *rows = zp_json_set_array(object, "paths");
    if (is_empty(&total)) return;
    top_paths found = find_top_paths(report->selection, zp_report_top_json_rows(report));
    for (size_t i = 0; i < found.top.count; i++) {
        json_object *row = zp_json_add_row(rows);
        set_figures(&found.by_node[found.top.ids[i]], row);
        zp_path_describe(&found.tree, found.top.ids[i], report->options->filters.full_names, row);
    }
    free_top_paths(&found);
}

#define VIEWS (ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(ALLOCATIONS) | ZP_IN_VIEW(GC_STATS))
const zp_section zp_section_mappings = {VIEWS, print, VIEWS, describe};
