/* The functions whose call probes cost more than they do, and that are called so often that the
 * run would be faster and its times truer without them. */
#include <stdlib.h>

#include "report/functions.h"
#include "report/section.h"

#define ROWS 3
#define LEAST_CALLS 1000000
#define LEAST_SHARE_OF_CALLS 100 /* one in so many */
#define MOST_NS_PER_CALL 20

typedef struct {
    int64_t *calls;
    zp_ranking top;
} tiny_functions;

static tiny_functions find(const zp_report *report) {
    const zp_selection *selection = report->selection;
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_CALLS)) return (tiny_functions){0};
    zp_tree tree = zp_tree_build(selection, ZP_TREE_BY_FUNCTION);
    int64_t *inclusive_ns = zp_inclusive_time(selection, &tree);
    zp_tree_free(&tree);
    if (!inclusive_ns) return (tiny_functions){0};

    zp_groups functions = zp_group_by_function(selection);
    int64_t *calls = zp_sum_by(selection, ZP_METRIC_CALLS, &functions);
    int64_t least = zp_total(selection, ZP_METRIC_CALLS) / LEAST_SHARE_OF_CALLS;
    if (least < LEAST_CALLS) least = LEAST_CALLS;
    for (size_t id = 0; id < functions.count; id++)
        if (calls[id] < least || inclusive_ns[id] / calls[id] >= MOST_NS_PER_CALL) calls[id] = 0;
    free(inclusive_ns);
    free(functions.of_stack);
    return (tiny_functions){calls, zp_rank(calls, functions.count, zp_report_rows(report, ROWS))};
}

static void release(tiny_functions *tiny) {
    free(tiny->calls);
    free(tiny->top.ids);
}

static void print(const zp_report *report, zp_page *page) {
    static const zp_column columns[] = {{"calls", ZP_COLUMN_FIGURE},
                                        {"of all", ZP_COLUMN_FIGURE},
                                        {"function", ZP_COLUMN_NAME},
                                        {"source", ZP_COLUMN_PLACE},
                                        {0}};
    tiny_functions tiny = find(report);
    if (tiny.top.count) {
        zp_page_heading(page, "Worth skipping",
                        ": under %d ns a call, so mostly probes; use --profile-skip NAME or "
                        "ZPROF_SKIP",
                        MOST_NS_PER_CALL);
        int64_t total = zp_total(report->selection, ZP_METRIC_CALLS);
        zp_names names = zp_function_names(report->selection, tiny.top);
        zp_grid *grid = zp_page_grid(page, columns, ROWS);
        for (size_t i = 0; i < tiny.top.count; i++) {
            zp_grid_amount(grid, ZP_METRIC_CALLS, tiny.calls, tiny.top.ids[i]);
            zp_grid_share(grid, tiny.calls, tiny.top.ids[i], total);
            zp_grid_function(grid, &names, tiny.top.ids[i]);
        }
        zp_names_free(&names);
    }
    release(&tiny);
}

static void describe(const zp_report *report, json_object *root) {
    const ecoprof *profile = report->profile;
    tiny_functions tiny = find(report);
    json_object_object_add(root, "worth_skipping", NULL);
    if (!tiny.calls) return;
    json_object *rows = zp_json_set_array(root, "worth_skipping");
    for (size_t i = 0; i < tiny.top.count; i++) {
        ecoprof_id id = tiny.top.ids[i];
        json_object *row = zp_json_add_row(rows);
        zp_json_set_text(row, "name", ecoprof_text(profile, profile->functions.items[id].name));
        zp_json_set_number(row, "calls", tiny.calls[id]);
    }
    release(&tiny);
}

const zp_section zp_section_tiny_functions = {ZP_IN_SUMMARY_AND_TEXT, print, ZP_IN_SUMMARY_AND_TEXT,
                                              describe};
