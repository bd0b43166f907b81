/* --tree: the dearest nodes of the call tree. Two things would fill it with rows that say nothing.
 * So a recursive call goes back to the function's node above it, which is marked "↻". And a library
 * function that only hands its cost on to one other is left out, with a "…" before the next. */
#include <stdlib.h>
#include <string.h>

#include "analysis/calls/edges.h"
#include "report/cost_table.h"
#include "report/functions.h"
#include "report/section.h"
#include "terminal/text.h"

#define ROWS 15
#define FIGURES_PERCENT 52
#define HANDED_ON 0.9 /* of its cost, in one callee */
#define LEVEL_COLUMNS 2
#define LONGEST_CYCLE 4 /* of functions, to be taken for recursion */

/* Row 0 is the root, so 0 also means no row. */
typedef struct {
    uint32_t node;
    uint32_t parent, first_child, next_sibling;
    uint32_t depth;
} tree_row;

typedef struct {
    const zp_report *report;
    zp_tree tree;
    zp_cost_table costs;
    bool *is_left_out, *is_recursive; /* of each node */
    ZP_ARRAY(tree_row) rows;
    uint32_t depth;
    size_t name_columns;
} outline;

/* The stack among the last few callers that is in the same function, or 0. */
static ecoprof_id recent_caller(const ecoprof *profile, const ecoprof_id *shown, ecoprof_id stack) {
    ecoprof_id function = zp_stack_frame(profile, stack)->function;
    for (size_t step = 0; step < LONGEST_CYCLE && stack; step++) {
        stack = shown[profile->stacks.items[stack].parent];
        if (zp_stack_frame(profile, stack)->function == function) return stack;
    }
    return 0;
}

static void build_without_recursion(outline *self) {
    const zp_selection *selection = self->report->selection;
    const ecoprof *profile = selection->profile;
    zp_selection folded = *selection;
    ecoprof_id *shown = folded.shown = zp_allocate(profile->stacks.count, sizeof *shown);
    for (ecoprof_id id = 1; id < profile->stacks.count; id++) {
        shown[id] = selection->shown[id] == id ? recent_caller(profile, shown, id)
                                               : shown[profile->stacks.items[id].parent];
        if (!shown[id]) shown[id] = id;
    }
    self->tree = zp_tree_build(&folded, ZP_TREE_BY_FUNCTION);
    self->is_recursive = zp_allocate(self->tree.nodes.count, sizeof *self->is_recursive);
    for (ecoprof_id id = 1; id < profile->stacks.count; id++)
        if (shown[id] != id && selection->shown[id] == id)
            self->is_recursive[self->tree.groups.of_stack[id]] = true;
    free(shown);
}

static bool is_library(const outline *self, uint32_t node) {
    ecoprof_id function = zp_node_frame(&self->tree, node)->function;
    uint32_t flags = self->tree.profile->functions.items[function].flags;
    return node && !self->report->selection->is_own[function] &&
           !(flags & ECOPROF_FUNCTION_SYNTHETIC);
}

/* The library function that the user's code called always stays. */
static void leave_out_go_betweens(outline *self, int64_t *scores) {
    const zp_tree *tree = &self->tree;
    for (size_t node = 1; node < tree->nodes.count; node++) {
        uint32_t parent = tree->nodes.items[node].parent;
        if ((double)scores[node] > HANDED_ON * (double)scores[parent] && is_library(self, parent) &&
            is_library(self, tree->nodes.items[parent].parent))
            self->is_left_out[parent] = true;
    }
    for (size_t node = 1; node < tree->nodes.count; node++)
        if (self->is_left_out[node]) scores[node] = 0;
}

/* A caller costs no less than its callee and has a lower id, so it is ranked before it. */
static void link_rows(outline *self, zp_ranking top) {
    zp_map positions = {0};
    ZP_PUSH(&self->rows, (tree_row){0});
    for (size_t i = 0; i < top.count; i++) {
        uint32_t caller = self->tree.nodes.items[top.ids[i]].parent;
        while (caller && !zp_map_get(&positions, caller))
            caller = self->tree.nodes.items[caller].parent;
        tree_row row = {top.ids[i], .parent = zp_map_get(&positions, caller)};
        row.depth = self->rows.items[row.parent].depth + 1;
        if (row.depth > self->depth) self->depth = row.depth;
        *zp_map_at(&positions, row.node) = self->rows.count;
        ZP_PUSH(&self->rows, row);
    }
    for (size_t id = self->rows.count - 1; id > 0; id--) {
        tree_row *row = &self->rows.items[id], *parent = &self->rows.items[row->parent];
        row->next_sibling = parent->first_child;
        parent->first_child = id;
    }
    zp_map_free(&positions);
}

/* `page` is NULL for JSON, which leaves out no go-between. */
static outline make_outline(const zp_report *report, size_t limit, const zp_page *page) {
    outline self = {report, .costs = zp_cost_table_for(report->selection, page, FIGURES_PERCENT)};
    build_without_recursion(&self);
    size_t count = self.tree.nodes.count;
    for (size_t i = 0; i < self.costs.count; i++)
        self.costs.sums[i] = zp_node_totals(report->selection, &self.tree, self.costs.metrics[i]);
    self.costs.self = zp_sum_by(report->selection, self.costs.metrics[0], &self.tree.groups);
    int64_t *scores = zp_cost_table_scores(&self.costs, count);
    if (self.costs.metrics[0] == ZP_METRIC_CALLS) zp_tree_accumulate(&self.tree, scores);
    self.is_left_out = zp_allocate(count, sizeof *self.is_left_out);
    if (page && !report->options->filters.all_frames) leave_out_go_betweens(&self, scores);
    scores[0] = 0;
    zp_ranking top = zp_rank(scores, count, limit);
    link_rows(&self, top);
    free(top.ids);
    free(scores);
    return self;
}

static void free_outline(outline *self) {
    free(self->rows.items);
    free(self->is_left_out);
    free(self->is_recursive);
    zp_cost_table_clear(&self->costs);
    zp_tree_free(&self->tree);
}

/* Goes depth first from row 0, and returns 0 after the last. */
static uint32_t next_row(const outline *self, uint32_t id) {
    const tree_row *rows = self->rows.items;
    if (rows[id].first_child) return rows[id].first_child;
    while (id && !rows[id].next_sibling) id = rows[id].parent;
    return rows[id].next_sibling;
}

/* Whether the tree is too deep to indent a lone callee. */
static bool is_tight(const outline *self) {
    return (size_t)self->depth * LEVEL_COLUMNS > self->name_columns / 2;
}

/* The lines that lead to a row, for free(). Outer levels go if they leave no room for a name. */
static char *branches_to(const outline *self, uint32_t id) {
    size_t room = self->name_columns / 2;
    const tree_row *rows = self->rows.items;
    char *text = zp_format("%s", "");
    for (size_t at = id, used = 0; rows[at].parent; at = rows[at].parent) {
        bool is_last = !rows[at].next_sibling;
        if (is_tight(self) && is_last && rows[rows[at].parent].first_child == at) continue;
        const char *own = is_last ? "└ " : "├ ", *passing = is_last ? "  " : "│ ";
        used += LEVEL_COLUMNS;
        char *inner = text;
        text = zp_format("%s%s", used > room ? "…" : at == id ? own : passing, inner);
        free(inner);
        if (used > room) break;
    }
    return text;
}

/* A row's place tells it from its namesakes, so each name is as short as it can be. */
static char *label_of(const outline *self, uint32_t id) {
    uint32_t node = self->rows.items[id].node;
    ecoprof_id function = zp_node_frame(&self->tree, node)->function;
    zp_names names = zp_function_names(self->report->selection, (zp_ranking){&function, 1});
    char *branches = branches_to(self, id),
         *name = zp_text_printable(zp_names_get(&names, function));
    const char *gap = self->is_left_out[self->tree.nodes.items[node].parent] ? "… " : "";
    const char *mark = self->is_recursive[node] ? " ↻" : "";
    size_t room = self->name_columns - zp_text_width(branches) - zp_text_width(mark);
    if (zp_text_width(gap) + zp_text_width(name) > room) gap = ""; /* the cut name has its own */
    char *fitted = zp_grid_fit(name, ZP_COLUMN_NAME, room);
    char *label = zp_format("%s%s%s%s", branches, gap, fitted, mark);
    free(fitted);
    free(name);
    free(branches);
    zp_names_free(&names);
    return label;
}

static void print(const zp_report *report, zp_page *page) {
    static const zp_column columns[] = {{"function", ZP_COLUMN_TEXT}, {0}};
    size_t limit = zp_report_rows(report, ROWS);
    outline self = make_outline(report, limit, page);
    self.name_columns =
        page->style.cuts_text ? page->style.width - self.costs.width : ECOPROF_MAX_STRING_BYTES;
    zp_page_heading(page, "Call tree", ", callees included%s",
                    is_tight(&self) ? "; a lone callee is not indented" : "");
    zp_grid *grid = zp_cost_table_grid(&self.costs, columns, page);
    bool has_recursion = false;
    for (uint32_t id = 0; (id = next_row(&self, id));) {
        has_recursion |= self.is_recursive[self.rows.items[id].node];
        zp_cost_table_print_row(&self.costs, self.rows.items[id].node, grid);
        zp_grid_take(grid, label_of(&self, id));
    }
    bool is_cut = self.rows.count > limit;
    if (has_recursion || is_cut)
        zp_page_heading(page, "", "%s%s%s", has_recursion ? "↻ has its recursive calls too." : "",
                        has_recursion && is_cut ? " " : "",
                        is_cut ? "--rows N shows more, --focus RE one part, --mine your own code."
                               : "");
    free_outline(&self);
}

static void describe(const zp_report *report, json_object *root) {
    const ecoprof *profile = report->profile;
    outline self = make_outline(report, zp_report_top_json_rows(report), NULL);
    json_object *rows = zp_json_set_array(root, "tree");
    for (uint32_t id = 0; (id = next_row(&self, id));) {
        const tree_row *row = &self.rows.items[id];
        ecoprof_id function = zp_node_frame(&self.tree, row->node)->function;
        json_object *object = zp_json_add_row(rows);
        zp_json_set_number(object, "depth", row->depth - 1);
        zp_json_set_text(object, "name",
                         zp_function_name(profile, function, report->options->filters.full_names));
        zp_json_set_place(object, profile, profile->functions.items[function].file,
                          profile->functions.items[function].line);
        json_object_object_add(object, "recursive",
                               json_object_new_boolean(self.is_recursive[row->node]));
        zp_cost_table_describe_row(&self.costs, row->node, object);
    }
    free_outline(&self);
}

const zp_section zp_section_call_tree = {ZP_IN_VIEW(TREE), print, ZP_IN_VIEW(TREE), describe};
