/* A short name can mean hundreds of functions, so only the first few are shown. */
#include "report/subject_report.h"

#include <stdlib.h>

#include "analysis/calls/edges.h"
#include "analysis/calls/lines.h"
#include "analysis/calls/subjects.h"
#include "output/figures.h"
#include "report/functions.h"
#include "terminal/text.h"

#define MOST_PRINTED 4
#define MOST_DESCRIBED 20

static zp_ranking start(zp_subject *subject) {
    const zp_report *report = subject->report;
    subject->tree = zp_tree_build(report->selection, ZP_TREE_BY_LINE);
    subject->subjects = zp_subjects_named(report->profile, report->options->argument);
    /* Code wraps and names do not, so the source has room for more figures. */
    unsigned percent = report->options->view == ZP_VIEW_SOURCE ? 62 : 52;
    subject->costs = zp_cost_table_for(report->selection, subject->page, percent);
    return zp_subjects_rank(report->selection, &subject->tree, subject->subjects,
                            subject->costs.metrics[0]);
}

static void finish(zp_subject *subject, zp_ranking found) {
    free(found.ids);
    free(subject->subjects);
    zp_tree_free(&subject->tree);
}

static void print_heading(const zp_subject *subject, const zp_names *names) {
    const ecoprof *profile = subject->report->profile;
    const ecoprof_function *function = &profile->functions.items[subject->function];
    int64_t instances = 0;
    for (size_t id = 1; id < profile->functions.count; id++)
        instances += subject->subjects[id] == subject->function;
    char *name = zp_text_printable(zp_names_get(names, subject->function));
    char *title = zp_text_keep_end(name, subject->page->style.width * 2 / 3);
    char *place = zp_place(profile, subject->function, function->file, function->line);
    zp_page_heading(subject->page, title, "  %s%s%s", place, instances > 1 ? ", " : "",
                    instances > 1 ? zp_counted(instances, "instance").text : "");
    free(place);
    free(title);
    free(name);
}

void zp_subjects_print(const zp_report *report, zp_subject_shower *show, zp_page *page) {
    zp_subject subject = {.report = report, .page = page};
    zp_ranking found = start(&subject);
    zp_ranking shown = {found.ids, found.count < MOST_PRINTED ? found.count : MOST_PRINTED};
    zp_names names = zp_function_names(report->selection, shown);
    for (size_t i = 0; i < shown.count; i++) {
        subject.function = shown.ids[i];
        print_heading(&subject, &names);
        show(&subject);
        zp_cost_table_clear(&subject.costs);
    }
    if (found.count == 0)
        zp_page_heading(page, "", "'%s' is folded into its callers; %s shows it",
                        report->options->argument,
                        report->options->filters.mine ? "leaving out --mine" : "--all-frames");
    if (found.count > shown.count)
        zp_page_heading(page, "", "'%s' also matches %s; give more of the name to see one",
                        report->options->argument,
                        zp_counted((int64_t)(found.count - shown.count), "cheaper function").text);
    zp_names_free(&names);
    finish(&subject, found);
}

void zp_subjects_describe(const zp_report *report, zp_subject_shower *show, json_object *list) {
    const ecoprof *profile = report->profile;
    zp_subject subject = {.report = report};
    zp_ranking found = start(&subject);
    for (size_t i = 0; i < found.count && i < MOST_DESCRIBED; i++) {
        subject.function = found.ids[i];
        subject.object = zp_json_add_row(list);
        const ecoprof_function *function = &profile->functions.items[subject.function];
        zp_json_set_text(
            subject.object, "name",
            zp_function_name(profile, subject.function, report->options->filters.full_names));
        zp_json_set_place(subject.object, profile, function->file, function->line);
        show(&subject);
        zp_cost_table_clear(&subject.costs);
    }
    finish(&subject, found);
}

void zp_subject_sum_costs(zp_subject *subject, const uint32_t *rows, size_t row_count,
                          size_t total_row) {
    const zp_tree *tree = &subject->tree;
    zp_cost_table *costs = &subject->costs;
    uint32_t *inside = zp_allocate(tree->nodes.count, sizeof *inside);
    for (size_t node = 1; node < tree->nodes.count; node++)
        inside[node] = subject->subjects[zp_node_frame(tree, node)->function] == subject->function;
    bool *first_on_row = zp_outermost_nodes(tree, rows, row_count);
    bool *first_inside = zp_outermost_nodes(tree, inside, 2);
    for (size_t i = 0; i < costs->count; i++) {
        zp_metric metric = costs->metrics[i];
        int64_t *totals = zp_sum_outermost(costs->selection, tree, metric, inside, 2, first_inside);
        costs->sums[i] =
            zp_sum_outermost(costs->selection, tree, metric, rows, row_count, first_on_row);
        costs->sums[i][total_row] = totals[1];
        free(totals);
    }
    int64_t *own = zp_sum_by(costs->selection, costs->metrics[0], &tree->groups);
    costs->self = zp_allocate(row_count, sizeof *costs->self);
    for (size_t node = 1; own && node < tree->nodes.count; node++) {
        costs->self[rows[node]] += own[node];
        if (inside[node]) costs->self[total_row] += own[node];
    }
    free(own);
    free(first_inside);
    free(first_on_row);
    free(inside);
}
