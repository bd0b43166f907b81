/* The paths that allocate most, by each way of asking. Tables show the user's own frames, since a
 * line has no room for a library's; whole stacks and JSON show all that the filters leave. */
#include <stdlib.h>

#include "analysis/calls/top_paths.h"
#include "analysis/history/range.h"
#include "analysis/memory/runtime_blocks.h"
#include "output/figures.h"
#include "report/paths.h"
#include "report/section.h"

#define ROWS 3
/* Longer rankings are read in order, and stay apart. */
#define MOST_MERGED_ROWS 100

typedef struct {
    const char *key, *title;
    const char *heading; /* above whole stacks */
    struct {
        const char *key;
        zp_metric metric;
    } amounts[2];
    unsigned ranked_by; /* which of the two */
    bool in_depth_only;
} question;

#define ALLOCS                                                                                     \
    { "allocs", ZP_METRIC_ALLOCS }
#define BYTES                                                                                      \
    { "bytes", ZP_METRIC_ALLOC_BYTES }

/* clang-format off */
static const question questions[] = {
    {"by_count", "top paths by count", "By count", {ALLOCS, BYTES}, 0, false},
    {"by_bytes", "top paths by bytes", "By bytes", {ALLOCS, BYTES}, 1, false},
    {"temporary", "freed before the next allocation", "Temporary",
     {{"temporary", ZP_METRIC_TEMP_ALLOCS}, ALLOCS}, 0, true},
    {"at_peak", "live when the heap was largest", "At the peak",
     {ALLOCS, {"peak", ZP_METRIC_PEAK_BYTES}}, 1, true},
    {"live", "not freed", "Not freed",
     {{"blocks", ZP_METRIC_LIVE_BLOCKS}, {"bytes", ZP_METRIC_LIVE_BYTES}}, 1, false},
};
/* clang-format on */

enum { BY_COUNT, BY_BYTES };
static const question by_both = {.title = "top paths by count and by bytes",
                                 .amounts = {ALLOCS, BYTES}};

/* The ranked nodes with their two amounts. The sums of all nodes are large, so none are kept. */
typedef struct {
    zp_ranking top;
    int64_t *amounts[2]; /* by rank; NULL if not recorded */
} answer;

static answer ask(const question *asked, const zp_selection *selection, const zp_tree *tree,
                  size_t limit) {
    answer found = {0};
    for (unsigned step = 0; step < 2; step++) {
        unsigned which = asked->ranked_by ^ step;
        int64_t *sums = zp_sum_by(selection, asked->amounts[which].metric, &tree->groups);
        if (step == 0) found.top = zp_rank(sums, tree->nodes.count, limit);
        if (!sums) continue;
        found.amounts[which] = zp_allocate(found.top.count, sizeof(int64_t));
        for (size_t i = 0; i < found.top.count; i++)
            found.amounts[which][i] = sums[found.top.ids[i]];
        free(sums);
    }
    return found;
}

static void free_answer(answer *found) {
    free(found->top.ids);
    free(found->amounts[0]);
    free(found->amounts[1]);
}

static bool is_ranked(const answer *found, uint32_t node) {
    for (size_t i = 0; i < found->top.count; i++)
        if (found->top.ids[i] == node) return true;
    return false;
}

static void add_rank(answer *merged, const answer *from, size_t rank) {
    if (rank >= from->top.count || is_ranked(merged, from->top.ids[rank])) return;
    for (size_t k = 0; k < 2; k++)
        merged->amounts[k][merged->top.count] = from->amounts[k] ? from->amounts[k][rank] : 0;
    merged->top.ids[merged->top.count++] = from->top.ids[rank];
}

/* If the two rankings share a path, replaces the first by both. It takes from each in turn, so a
 * table that is shortened keeps the top of either. */
static bool merge_if_alike(answer *first, const answer *second) {
    size_t most = first->top.count + second->top.count;
    answer merged = {{zp_allocate(most, sizeof(uint32_t)), 0},
                     {zp_allocate(most, sizeof(int64_t)), zp_allocate(most, sizeof(int64_t))}};
    for (size_t rank = 0; rank < most; rank++) {
        add_rank(&merged, first, rank);
        add_rank(&merged, second, rank);
    }
    bool is_alike = merged.top.count < most;
    free_answer(is_alike ? first : &merged);
    if (is_alike) *first = merged;
    return is_alike;
}

static void print_table(const question *asked, const answer *found, const zp_tree *tree,
                        const zp_names *names, zp_page *page) {
    zp_column columns[] = {{asked->amounts[0].key, ZP_COLUMN_FIGURE},
                           {asked->amounts[1].key, ZP_COLUMN_FIGURE},
                           {asked->title, ZP_COLUMN_NAME},
                           {0}};
    zp_grid *grid = zp_page_grid(page, columns, ROWS);
    for (size_t i = 0; i < found->top.count; i++) {
        for (size_t k = 0; k < 2; k++)
            zp_grid_amount(grid, asked->amounts[k].metric, found->amounts[k], i);
        zp_grid_path(grid, tree, found->top.ids[i], names, asked->amounts[asked->ranked_by].metric);
    }
}

static void print_stacks(const question *asked, const answer *found, const zp_tree *tree,
                         const zp_names *names, zp_page *page) {
    for (size_t i = 0; i < found->top.count; i++) {
        zp_figure figures[2] = {{"-"}, {"-"}};
        for (size_t k = 0; k < 2; k++)
            if (found->amounts[k])
                figures[k] = zp_marked_amount(&page->estimates, asked->amounts[k].metric,
                                              found->amounts[k][i]);
        zp_page_heading(page, asked->heading, ", #%zu: %s %s, %s %s", i + 1, asked->amounts[0].key,
                        figures[0].text, asked->amounts[1].key, figures[1].text);
        zp_path_print_stack(tree, found->top.ids[i], names, page);
    }
}

static const char *live_title(const ecoprof *profile) {
    zp_range range;
    int64_t run_ns;
    if (zp_range_of(profile, &range, &run_ns)) return "Live at the range's end";
    bool has_exited = profile->run.ending == ECOPROF_ENDING_EXIT ||
                      profile->run.ending == ECOPROF_ENDING_IMMEDIATE_EXIT;
    return profile->run.complete && has_exited ? "Live at exit" : "Live at the end";
}

static void print_live_total(const zp_report *report, const zp_selection *own, zp_page *page) {
    const char *title = live_title(report->profile);
    int64_t bytes = zp_total(own, ZP_METRIC_LIVE_BYTES);
    int64_t runtime_bytes = zp_total(report->selection, ZP_METRIC_LIVE_BYTES) - bytes;
    char *rest =
        zp_format(", apart from %s that the runtime keeps for itself",
                  zp_marked_amount(&page->estimates, ZP_METRIC_LIVE_BYTES, runtime_bytes).text);
    if (report->options->view != ZP_VIEW_SUMMARY) zp_page_blank(page);
    if (!bytes && page->estimates.of_metric[ZP_METRIC_LIVE_BYTES])
        zp_page_paragraph(page, ZP_INK_HEADING, title, ": none of the sampled blocks");
    else
        zp_page_paragraph(page, ZP_INK_HEADING, title, ": %s in %s%s",
                          zp_total_figure(own, ZP_METRIC_LIVE_BYTES, NULL).text,
                          zp_total_figure(own, ZP_METRIC_LIVE_BLOCKS, "block").text,
                          runtime_bytes ? rest : "");
    free(rest);
}

static bool is_about_live(const question *asked) {
    return asked->amounts[1].metric == ZP_METRIC_LIVE_BYTES;
}

/* Answers either the question about live blocks, or all the others. */
static void print_answers(const zp_report *report, const zp_selection *selection, zp_groups paths,
                          bool of_live, zp_page *page) {
    const zp_report_options *options = report->options;
    size_t limit = zp_report_rows(report, options->allocation_stacks ? 1 : ROWS), order_count = 0;
    zp_metric orders[ZP_COUNT_OF(questions) + 1];
    for (const question *asked = questions; asked < questions + ZP_COUNT_OF(questions); asked++)
        if (is_about_live(asked) == of_live)
            orders[order_count++] = asked->amounts[asked->ranked_by].metric;
    orders[order_count] = ZP_METRIC_COUNT;
    zp_selection dearest = zp_top_paths_among(selection, paths, orders, limit);
    zp_tree tree = zp_tree_build(&dearest, ZP_TREE_BY_LINE);
    for (const question *asked = questions; asked < questions + ZP_COUNT_OF(questions); asked++) {
        if (is_about_live(asked) != of_live) continue;
        if (asked->in_depth_only && options->view != ZP_VIEW_ALLOCATIONS) continue;
        answer found = ask(asked, &dearest, &tree, limit);
        bool is_merged = false;
        if (asked == &questions[BY_COUNT] && !options->allocation_stacks &&
            limit <= MOST_MERGED_ROWS) {
            answer by_bytes = ask(&questions[BY_BYTES], &dearest, &tree, limit);
            is_merged = merge_if_alike(&found, &by_bytes);
            free_answer(&by_bytes);
        }
        zp_names names = zp_path_names(&tree, found.top, &options->filters);
        if (!of_live && options->view != ZP_VIEW_SUMMARY && !options->allocation_stacks &&
            asked > questions && found.top.count > 0)
            zp_page_blank(page);
        (options->allocation_stacks ? print_stacks : print_table)(is_merged ? &by_both : asked,
                                                                  &found, &tree, &names, page);
        zp_names_free(&names);
        free_answer(&found);
        asked += is_merged;
    }
    zp_tree_free(&tree);
    zp_top_paths_free(&dearest);
}

static void print(const zp_report *report, zp_page *page) {
    const zp_selection *selection =
        report->options->allocation_stacks ? report->selection : report->mine;
    if (zp_total(selection, ZP_METRIC_ALLOCS) == 0) return;
    /* All the questions' metrics are in one table. */
    zp_groups paths = zp_group_by_path(selection, ZP_TREE_BY_LINE,
                                       (zp_metric[]){ZP_METRIC_ALLOCS, ZP_METRIC_COUNT});
    print_answers(report, selection, paths, false, page);
    zp_selection own = zp_select_without_runtime_blocks(selection);
    print_live_total(report, &own, page);
    if (zp_total(&own, ZP_METRIC_LIVE_BLOCKS)) print_answers(report, &own, paths, true, page);
    free(own.marks);
    free(paths.of_stack);
}

static void describe(const zp_report *report, json_object *root) {
    const zp_report_options *options = report->options;
    zp_tree tree = zp_tree_build(report->selection, ZP_TREE_BY_LINE);
    json_object *paths = zp_json_set_object(root, "allocation_paths");
    for (const question *asked = questions; asked < questions + ZP_COUNT_OF(questions); asked++) {
        answer found = ask(asked, report->selection, &tree, zp_report_top_json_rows(report));
        json_object *rows = zp_json_set_array(paths, asked->key);
        for (size_t i = 0; i < found.top.count; i++) {
            json_object *row = zp_json_add_row(rows);
            for (size_t k = 0; k < 2; k++)
                zp_json_set_amount(row, asked->amounts[k].key, asked->amounts[k].metric,
                                   found.amounts[k], i);
            zp_path_describe(&tree, found.top.ids[i], options->filters.full_names, row);
        }
        free_answer(&found);
    }
    zp_tree_free(&tree);
}

const zp_section zp_section_allocation_paths = {ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(ALLOCATIONS),
                                                print, ZP_IN_VIEW(ALLOCATIONS), describe};
