/* Your lines: the answer to "which line of mine do I change?". All that libraries did is charged
 * to the clause of the user's code that called them. */
#include <stdlib.h>
#include <string.h>

#include "analysis/calls/callees.h"
#include "analysis/calls/lines.h"
#include "analysis/costs/ranking.h"
#include "analysis/memory/copies.h"
#include "output/figures.h"
#include "report/functions.h"
#include "report/section.h"
#include "terminal/text.h"

#define ROWS 10
/* A note of copies, or of the library function that takes the time, follows the code in a column.
 */
#define NOTED_CODE_WIDTH 24
/* What the columns of figures take at most, and the least that the code keeps. */
#define FIGURES_WIDTH 31
#define COPIES_WIDTH 11
#define NARROWEST_CODE 18
/* The summary leaves out a line that has less than this share of everything. */
#define NEGLIGIBLE_SHARE 0.01
/* Below this share of the CPU, a line's code is worth more room than what it calls. */
#define NOTED_CALLEE_SHARE 0.04

static bool has_users_lines(const zp_selection *mine) {
    const ecoprof *profile = mine->profile;
    for (ecoprof_id id = 1; id < profile->frames.count; id++)
        if (profile->frames.items[id].file && mine->is_own[profile->frames.items[id].function])
            return true;
    return false;
}

/* Moves every stack that is not charged to the user's source into group 0. Among lines, a table for
 * people also has the functions that were built without -g, or it might lack the hottest. */
static zp_groups group_by_users_clause(const zp_report *report) {
    const ecoprof *profile = report->profile;
    bool needs_file = report->options->json || !has_users_lines(report->mine);
    ecoprof_id *clauses = zp_clauses_of_frames(report->mine);
    for (ecoprof_id id = 0; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        if (!report->mine->is_own[frame->function] || (needs_file && !frame->file)) clauses[id] = 0;
    }
    zp_groups groups = zp_group_by_frame(report->mine, clauses, profile->frames.count);
    if (!report->options->json) zp_join_returns_to_entries(report->mine, clauses, &groups);
    free(clauses);
    return groups;
}

static bool is_negligible(zp_costs *costs, const zp_metric *metrics, ecoprof_id clause) {
    for (; *metrics != ZP_METRIC_COUNT; metrics++) {
        const int64_t *sums = zp_costs_of(costs, *metrics);
        int64_t total = 0;
        for (size_t id = 0; sums && id < costs->groups->count; id++) total += sums[id];
        if (sums && (double)sums[clause] > NEGLIGIBLE_SHARE * (double)total) return false;
    }
    return true;
}

static zp_main_callee *main_callees(zp_costs *costs, zp_ranking top) {
    return zp_main_callees(costs->selection, ZP_METRIC_CPU, costs->groups,
                           zp_costs_of(costs, ZP_METRIC_CPU), top);
}

static bool is_brief(const zp_report_options *options) {
    return options->view == ZP_VIEW_SUMMARY && !options->json && !options->rows;
}

/* The optimizer gives no line to code that it has merged. Unless it calls or allocates, its row
 * tells no more than the table of functions has told. */
static bool says_nothing(zp_costs *costs, ecoprof_id clause, zp_main_callee callee) {
    const ecoprof_frame *frame = &costs->selection->profile->frames.items[clause];
    const int64_t *allocs = zp_costs_of(costs, ZP_METRIC_ALLOCS);
    return frame->file && !frame->line && !callee.called && !(allocs && allocs[clause]);
}

/* Many copies of a few bytes each may be most of what is copied, and still cost nothing. */
static bool only_copies_little(zp_costs *costs, ecoprof_id clause, zp_notable_copies notable) {
    static const zp_metric others[] = {ZP_METRIC_CPU, ZP_METRIC_ALLOCS, ZP_METRIC_ALLOC_BYTES,
                                       ZP_METRIC_COUNT};
    return !notable.count && is_negligible(costs, others, clause);
}

static zp_ranking rank_clauses(const zp_report *report, zp_costs *costs, size_t limit) {
    zp_metric by_time[] = {ZP_METRIC_CPU,
                           ZP_METRIC_ALLOCS,
                           ZP_METRIC_ALLOC_BYTES,
                           ZP_METRIC_COPY_BYTES,
                           ZP_METRIC_CONSTRUCTOR_COPIES,
                           ZP_METRIC_COUNT};
    bool is_about_memory = report->options->view == ZP_VIEW_ALLOCATIONS;
    zp_ranking top = zp_rank_by_shares(costs, by_time + is_about_memory, limit + 1);
    bool omits_negligible = is_brief(report->options);
    size_t kept = 0;
    for (size_t i = 0; i < top.count && kept < limit; i++)
        if (top.ids[i] != 0 &&
            !(omits_negligible && kept && is_negligible(costs, by_time, top.ids[i])))
            top.ids[kept++] = top.ids[i];
    top.count = kept;
    return top;
}

/* Adds the cell of copies, and returns the type that the clause copies most, or NULL. */
static char *count_copies(const zp_report *report, const zp_copies *copies,
                          zp_notable_copies notable, zp_grid *grid) {
    if (notable.is_estimate)
        zp_grid_take(grid, zp_format("~%s", zp_count(notable.count).text));
    else
        zp_grid_amount(grid, ZP_METRIC_COPIES, copies->places.count > 1 ? &notable.count : NULL, 0);
    return notable.most ? zp_copy_type_name(report->mine, notable.most) : NULL;
}

static size_t width_before_code(const ecoprof *profile, zp_ranking top, bool has_copies) {
    size_t widest_place = 0;
    for (size_t i = 0; i < top.count; i++) {
        const ecoprof_frame *frame = &profile->frames.items[top.ids[i]];
        char *place = zp_place(profile, frame->function, frame->file, frame->line);
        if (zp_text_width(place) > widest_place) widest_place = zp_text_width(place);
        free(place);
    }
    return FIGURES_WIDTH + (has_copies ? COPIES_WIDTH : 0) + widest_place + strlen("  ");
}

static char *noted_code(const char *code, const char *copied_type, const char *callee,
                        size_t indent, const zp_style *style) {
    if (copied_type) return zp_format("%-*s  copies %s", NOTED_CODE_WIDTH, code, copied_type);
    if (!callee) return zp_format("%s", code);
    /* Copies have a table of their own, but this note has not, so the code makes room for it. */
    size_t taken = indent + strlen("  mostly in ") + zp_text_width(callee);
    bool is_cut = style->cuts_text && taken + NARROWEST_CODE <= style->width;
    char *start = zp_text_keep_start(code, is_cut ? style->width - taken : SIZE_MAX);
    char *text = zp_format("%-*s  mostly in %s", NOTED_CODE_WIDTH, start, callee);
    free(start);
    return text;
}

/* What a row does, where its text does not show that; or NULL. For free(). */
static char *explain(zp_costs *costs, ecoprof_id clause, zp_main_callee callee) {
    const zp_selection *mine = costs->selection;
    const ecoprof_frame *frame = &mine->profile->frames.items[clause];
    const int64_t *allocs = zp_costs_of(costs, ZP_METRIC_ALLOCS);
    char *function = zp_callee_name(mine, frame->function), *text = NULL;
    char *called = callee.called ? zp_callee_name(mine, callee.called) : NULL;
    char *code = zp_frame_clause(mine->profile, frame);
    if (called && frame->file && !frame->line)
        text = zp_format("calls of %s in %s", called, function);
    else if (called && strstr(called, "::~") && code && strcmp(code, "}") == 0)
        text = zp_format("} runs %s", called);
    else if (!called && !(allocs && allocs[clause]) && zp_frame_is_entry(mine->profile, frame))
        text = zp_format("entering and leaving %s", function);
    free(code);
    free(called);
    free(function);
    return text;
}

/* Code without a line is found by where its function starts. */
static void add_place(zp_grid *grid, const ecoprof *profile, const ecoprof_frame *frame) {
    const ecoprof_function *function = &profile->functions.items[frame->function];
    if (frame->line || !function->line) {
        zp_grid_place(grid, profile, frame);
        return;
    }
    zp_grid_take(grid, zp_place(profile, frame->function, function->file, function->line));
    zp_grid_link(grid, (zp_link){ZP_LINK_PLACE, .function = frame->function});
}

static void print_rows(const zp_report *report, zp_costs *costs, zp_ranking top, zp_page *page) {
    static const zp_column columns[] = {{"cpu", ZP_COLUMN_FIGURE},
                                        {"allocs", ZP_COLUMN_FIGURE},
                                        {"bytes", ZP_COLUMN_FIGURE},
                                        {"copies", ZP_COLUMN_FIGURE},
                                        {"where", ZP_COLUMN_PLACE},
                                        {"", ZP_COLUMN_NOTED},
                                        {0}};
    static const zp_metric amounts[] = {ZP_METRIC_ALLOCS, ZP_METRIC_ALLOC_BYTES};
    const ecoprof *profile = report->profile;
    int64_t cpu = zp_total(report->mine, ZP_METRIC_CPU);
    zp_copies copies = zp_copies_find(report->mine, costs->groups);
    zp_main_callee *callees = main_callees(costs, top);
    zp_notable_copies *notable = zp_copies_notable(&copies, costs->groups->count);
    size_t indent = width_before_code(profile, top, copies.places.count > 1);
    zp_page_heading(page, "Your lines", ", library cost included");
    zp_grid *grid = zp_page_grid(page, columns, ROWS);
    for (size_t i = 0; i < top.count; i++) {
        const ecoprof_frame *frame = &profile->frames.items[top.ids[i]];
        if (is_brief(report->options) && top.count > 1 &&
            (says_nothing(costs, top.ids[i], callees[i]) ||
             (i > 0 && only_copies_little(costs, top.ids[i], notable[top.ids[i]]))))
            continue;
        zp_grid_share(grid, zp_costs_of(costs, ZP_METRIC_CPU), top.ids[i], cpu);
        for (size_t k = 0; k < ZP_COUNT_OF(amounts); k++)
            zp_grid_amount(grid, amounts[k], zp_costs_of(costs, amounts[k]), top.ids[i]);
        char *type = count_copies(report, &copies, notable[top.ids[i]], grid);
        char *explained = explain(costs, top.ids[i], callees[i]);
        char *code = explained ? explained : zp_frame_code(profile, frame);
        add_place(grid, profile, frame);
        const int64_t *times = zp_costs_of(costs, ZP_METRIC_CPU);
        bool is_hot = times && (double)times[top.ids[i]] >= NOTED_CALLEE_SHARE * (double)cpu;
        char *callee = !explained && (is_hot || !frame->line)
                           ? zp_main_callee_name(report->mine, callees[i], code)
                           : NULL;
        zp_grid_take(grid, noted_code(code, type, callee, indent, &page->style));
        free(callee);
        free(code);
        free(type);
    }
    free(callees);
    free(notable);
    zp_copies_free(&copies);
}

static void print(const zp_report *report, zp_page *page) {
    zp_groups clauses = group_by_users_clause(report);
    zp_costs costs = {.selection = report->mine, .groups = &clauses};
    zp_ranking top = rank_clauses(report, &costs, zp_report_rows(report, ROWS));
    if (top.count > 0) print_rows(report, &costs, top, page);
    free(top.ids);
    zp_costs_free(&costs);
    free(clauses.of_stack);
}

static void describe(const zp_report *report, json_object *root) {
    static const struct {
        const char *key;
        zp_metric metric;
    } amounts[] = {{"cpu_us", ZP_METRIC_CPU},
                   {"allocs", ZP_METRIC_ALLOCS},
                   {"bytes", ZP_METRIC_ALLOC_BYTES},
                   {"copies", ZP_METRIC_COPIES}};
    const ecoprof *profile = report->profile;
    zp_groups clauses = group_by_users_clause(report);
    zp_costs costs = {.selection = report->mine, .groups = &clauses};
    zp_ranking top = rank_clauses(report, &costs, zp_report_top_json_rows(report));
    zp_main_callee *callees = main_callees(&costs, top);
    json_object *rows = zp_json_set_array(root, "your_lines");
    for (size_t i = 0; i < top.count; i++) {
        const ecoprof_frame *frame = &profile->frames.items[top.ids[i]];
        json_object *row = zp_json_add_row(rows);
        char *code = zp_frame_clause(profile, frame);
        zp_json_set_place(row, profile, frame->file, frame->line);
        zp_json_set_text(row, "code", code);
        for (size_t k = 0; k < ZP_COUNT_OF(amounts); k++)
            zp_json_set_amount(row, amounts[k].key, amounts[k].metric,
                               zp_costs_of(&costs, amounts[k].metric), top.ids[i]);
        char *callee = zp_main_callee_name(report->mine, callees[i], NULL);
        zp_json_set_text(row, "mostly_in", callee);
        free(callee);
        free(code);
    }
    free(callees);
    free(top.ids);
    zp_costs_free(&costs);
    free(clauses.of_stack);
}

const zp_section zp_section_your_lines = {ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(REQUESTS) |
                                              ZP_IN_VIEW(ALLOCATIONS),
                                          print, ZP_IN_EVERY_VIEW, describe};
