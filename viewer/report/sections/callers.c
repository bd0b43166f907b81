/* --callers: a function's cost, the lines that call it, and what its own lines call. */
#include <stdlib.h>

#include "analysis/calls/edges.h"
#include "analysis/calls/lines.h"
#include "report/functions.h"
#include "report/subject_report.h"

#define ROWS 4

/* A row of the costs is an edge. Row 0, which is none, holds the function's own totals. */
typedef struct {
    zp_subject *subject;
    zp_edges edges;
    bool *is_entry; /* for each edge: on some path, it leads to the function's outermost call */
} neighbourhood;

typedef enum { CALLERS, CALLEES } direction;

static bool is_subject(const zp_subject *subject, ecoprof_id function) {
    return subject->subjects[function] == subject->function;
}

static const ecoprof_frame *site_of(const neighbourhood *self, uint32_t edge) {
    return &self->subject->report->profile->frames.items[self->edges.list.items[edge].site];
}

static ecoprof_id far_end(const neighbourhood *self, uint32_t edge, direction way) {
    return way == CALLERS ? site_of(self, edge)->function : self->edges.list.items[edge].callee;
}

static bool *find_entries(const zp_subject *subject, const zp_edges *edges) {
    const zp_tree *tree = &subject->tree;
    bool *is_entry = zp_allocate(edges->list.count, sizeof *is_entry);
    bool *is_inside = zp_allocate(tree->nodes.count, sizeof *is_inside);
    for (size_t node = 1; node < tree->nodes.count; node++) {
        bool is_nested = is_inside[tree->nodes.items[node].parent];
        is_inside[node] = is_nested || is_subject(subject, zp_node_frame(tree, node)->function);
        is_entry[edges->of_node[node]] |= is_inside[node] && !is_nested;
    }
    free(is_inside);
    return is_entry;
}

/* Each recursive call holds nearly all of the cost, so those would push out the rest. */
static void put_recursion_last(const neighbourhood *self, direction way, zp_ranking edges) {
    uint32_t *recursive = zp_allocate(edges.count, sizeof *recursive);
    size_t count = 0, recursive_count = 0;
    for (size_t i = 0; i < edges.count; i++) {
        uint32_t edge = edges.ids[i];
        if (way == CALLERS ? self->is_entry[edge]
                           : !is_subject(self->subject, far_end(self, edge, way)))
            edges.ids[count++] = edge;
        else
            recursive[recursive_count++] = edge;
    }
    for (size_t i = 0; i < recursive_count; i++) edges.ids[count + i] = recursive[i];
    free(recursive);
}

static zp_ranking rank_edges(const neighbourhood *self, direction way) {
    size_t count = self->edges.list.count;
    int64_t *scores = zp_cost_table_scores(&self->subject->costs, count);
    for (size_t edge = 0; edge < count; edge++)
        if (!self->edges.list.items[edge].site ||
            !is_subject(self->subject, far_end(self, edge, way == CALLERS ? CALLEES : CALLERS)))
            scores[edge] = 0;
    zp_ranking ranking = zp_rank(scores, count, ZP_ALL_ROWS);
    free(scores);
    if (ranking.count > zp_report_rows(self->subject->report, ROWS))
        put_recursion_last(self, way, ranking);
    return ranking;
}

static void print_rest(const neighbourhood *self, const char *arrow, size_t count, zp_grid *grid) {
    for (size_t i = 0; i < 2 + self->subject->costs.count; i++) zp_grid_text(grid, NULL);
    zp_grid_text(grid, arrow);
    zp_grid_take(grid, zp_format("%zu more (--rows)", count));
    zp_grid_text(grid, NULL);
}

static void print_edges(const neighbourhood *self, direction way, zp_grid *grid) {
    const zp_report *report = self->subject->report;
    zp_ranking edges = rank_edges(self, way);
    size_t limit = zp_report_rows(report, ROWS), shown = edges.count < limit ? edges.count : limit;
    zp_ranking functions = {zp_allocate(shown, sizeof(uint32_t)), shown};
    for (size_t i = 0; i < shown; i++) functions.ids[i] = far_end(self, edges.ids[i], way);
    zp_names names = zp_function_names(report->selection, functions);
    const char *arrow = way == CALLERS ? "←" : "→";
    for (size_t i = 0; i < shown; i++) {
        const ecoprof_frame *site = site_of(self, edges.ids[i]);
        bool is_itself = is_subject(self->subject, functions.ids[i]);
        zp_cost_table_print_row(&self->subject->costs, edges.ids[i], grid);
        zp_grid_text(grid, arrow);
        zp_grid_text(grid, is_itself ? "itself" : zp_names_get(&names, functions.ids[i]));
        zp_grid_take(grid, zp_place(report->profile, site->function, site->file, site->line));
    }
    if (shown < edges.count) print_rest(self, arrow, edges.count - shown, grid);
    zp_names_free(&names);
    free(functions.ids);
    free(edges.ids);
}

static void describe_edges(const neighbourhood *self, direction way, json_object *rows) {
    const zp_report *report = self->subject->report;
    zp_ranking edges = rank_edges(self, way);
    for (size_t i = 0; i < edges.count && i < zp_report_rows(report, ROWS); i++) {
        json_object *row = zp_json_add_row(rows);
        const ecoprof_frame *site = site_of(self, edges.ids[i]);
        zp_json_set_text(row, "name",
                         zp_function_name(report->profile, far_end(self, edges.ids[i], way),
                                          report->options->filters.full_names));
        zp_json_set_place(row, report->profile, site->file, site->line);
        zp_cost_table_describe_row(&self->subject->costs, edges.ids[i], row);
    }
    free(edges.ids);
}

static void show(zp_subject *subject) {
    static const zp_column columns[] = {{"", ZP_COLUMN_FIGURE},
                                        {"← caller, → callee", ZP_COLUMN_NAME},
                                        {"call at", ZP_COLUMN_PLACE},
                                        {0}};
    size_t count = subject->report->profile->functions.count;
    ecoprof_id *ids = zp_allocate(count, sizeof *ids);
    for (size_t id = 0; id < count; id++)
        ids[id] = is_subject(subject, id) ? subject->function : id;
    neighbourhood self = {subject, zp_edges_of(&subject->tree, ids), NULL};
    self.is_entry = find_entries(subject, &self.edges);
    zp_subject_sum_costs(self.subject, self.edges.of_node, self.edges.list.count, 0);
    if (subject->page) {
        zp_grid *grid = zp_cost_table_grid(&subject->costs, columns, subject->page);
        zp_cost_table_print_row(&subject->costs, 0, grid);
        zp_grid_text(grid, NULL);
        zp_grid_text(grid, "in all");
        zp_grid_text(grid, NULL);
        print_edges(&self, CALLERS, grid);
        print_edges(&self, CALLEES, grid);
    } else {
        zp_cost_table_describe_row(&subject->costs, 0, subject->object);
        describe_edges(&self, CALLERS, zp_json_set_array(subject->object, "callers"));
        describe_edges(&self, CALLEES, zp_json_set_array(subject->object, "callees"));
    }
    free(self.is_entry);
    zp_edges_free(&self.edges);
    free(ids);
}

static void print(const zp_report *report, zp_page *page) {
    zp_subjects_print(report, show, page);
}

static void describe(const zp_report *report, json_object *root) {
    zp_subjects_describe(report, show, zp_json_set_array(root, "callers"));
}

const zp_section zp_section_callers = {ZP_IN_VIEW(CALLERS), print, ZP_IN_VIEW(CALLERS), describe};
