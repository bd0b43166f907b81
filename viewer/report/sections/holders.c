/* Holders: the paths that held a lock while other threads waited for it. */
#include "analysis/threads/holders.h"

#include <stdlib.h>

#include "output/figures.h"
#include "report/functions.h"
#include "report/paths.h"
#include "report/section.h"

#define ROWS 3

static void print_rows(const zp_tree *tree, const zp_holder *holders, size_t count,
                       const zp_report *report, zp_page *page) {
    static const zp_column columns[] = {{"caused", ZP_COLUMN_FIGURE}, {"holds", ZP_COLUMN_FIGURE},
                                        {"lock", ZP_COLUMN_NAME},     {"released", ZP_COLUMN_PLACE},
                                        {"path", ZP_COLUMN_NAME},     {0}};
    zp_ranking nodes = {zp_allocate(count, sizeof *nodes.ids), count};
    for (size_t i = 0; i < count; i++) nodes.ids[i] = holders[i].group;
    zp_names names = zp_path_names(tree, nodes, &report->mine->filters);
    zp_grid *grid = zp_page_grid(page, columns, ROWS);
    for (const zp_holder *holder = holders; holder < holders + count; holder++) {
        zp_grid_amount(grid, ZP_METRIC_CAUSED_WAIT, &holder->caused_ns, 0);
        zp_grid_text(grid, holder->holds ? zp_count(holder->holds).text : "-");
        zp_grid_text(grid, holder->lock ? ecoprof_text(report->profile, holder->lock) : NULL);
        zp_grid_place(grid, report->profile, zp_node_frame(tree, holder->group));
        zp_grid_path(grid, tree, holder->group, &names, ZP_METRIC_CAUSED_WAIT);
    }
    zp_names_free(&names);
    free(nodes.ids);
}

static void print(const zp_report *report, zp_page *page) {
    int64_t total_ns = zp_total(report->mine, ZP_METRIC_CAUSED_WAIT);
    int64_t notable_ns = (int64_t)(report->profile->run.wall_ns / 100);
    if (total_ns <= (report->options->view == ZP_VIEW_SUMMARY ? notable_ns : 0)) return;
    zp_tree tree = zp_tree_build(report->mine, ZP_TREE_BY_LINE);
    zp_holders holders = zp_holders_by(report->mine, &tree.groups);
    size_t limit = zp_report_rows(report, ROWS);
    zp_page_heading(page, "Lock holders", ": they made other threads wait for %s",
                    zp_duration(total_ns).text);
    print_rows(&tree, holders.items, holders.count < limit ? holders.count : limit, report, page);
    free(holders.items);
    zp_tree_free(&tree);
}

static void describe(const zp_report *report, json_object *root) {
    json_object_object_add(root, "lock_holders", NULL);
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_CAUSED_WAIT)) return;
    json_object *rows = zp_json_set_array(root, "lock_holders");
    zp_tree tree = zp_tree_build(report->selection, ZP_TREE_BY_LINE);
    zp_holders holders = zp_holders_by(report->selection, &tree.groups);
    for (size_t i = 0; i < holders.count && i < zp_report_top_json_rows(report); i++) {
        const zp_holder *holder = &holders.items[i];
        json_object *row = zp_json_add_row(rows);
        zp_json_set_text(row, "lock", ecoprof_text(report->profile, holder->lock));
        zp_json_set_amount(row, "caused_wait_us", ZP_METRIC_CAUSED_WAIT, &holder->caused_ns, 0);
        zp_json_set_number(row, "holds", holder->holds);
        zp_path_describe(&tree, holder->group, report->options->filters.full_names, row);
    }
    free(holders.items);
    zp_tree_free(&tree);
}

const zp_section zp_section_holders = {ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(REQUESTS) |
                                           ZP_IN_VIEW(WAITS) | ZP_IN_VIEW(THREADS),
                                       print, ZP_IN_EVERY_VIEW, describe};
