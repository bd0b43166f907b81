/* --tree: the dearest nodes of the call tree. Two things would fill it with rows that say nothing,
 * so direct recursion is one node, and a library function that only hands its cost on to one other
 * is left out, with a "…" before the next that is shown. */
#include <stdlib.h>
#include <string.h>

#include "analysis/edges.h"
#include "analysis/text.h"
#include "report/cost_table.h"
#include "report/functions.h"
#include "report/section.h"

#define ROWS 15
#define HANDED_ON 0.9 /* of its cost, in one callee */
#define LEVEL_COLUMNS 2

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
    bool *is_left_out; /* of each node */
    ZP_ARRAY(tree_row) rows;
    uint32_t depth;
} outline;

static zp_tree tree_without_recursion(const zp_selection *selection) {
    const ecoprof *profile = selection->profile;
    zp_selection folded = *selection;
    ecoprof_id *shown = folded.shown = zp_allocate(profile->stacks.count, sizeof *shown);
    for (ecoprof_id id = 1; id < profile->stacks.count; id++) {
        ecoprof_id caller = shown[profile->stacks.items[id].parent];
        bool repeats = caller && zp_stack_frame(profile, caller)->function ==
                                     zp_stack_frame(profile, id)->function;
        shown[id] = selection->shown[id] != id || repeats ? caller : id;
    }
    zp_tree tree = zp_tree_build(&folded, ZP_TREE_BY_FUNCTION);
    free(shown);
    return tree;
}

static bool is_library(const zp_tree *tree, uint32_t node) {
    uint32_t flags = tree->profile->functions.items[zp_node_frame(tree, node)->function].flags;
    return node && !(flags & (ECOPROF_FUNCTION_USER | ECOPROF_FUNCTION_SYNTHETIC));
}

/* The library function that the user's code called always stays. */
static void leave_out_go_betweens(outline *self, int64_t *scores) {
    const zp_tree *tree = &self->tree;
    for (size_t node = 1; node < tree->nodes.count; node++) {
        uint32_t parent = tree->nodes.items[node].parent;
        if ((double)scores[node] > HANDED_ON * (double)scores[parent] && is_library(tree, parent) &&
            is_library(tree, tree->nodes.items[parent].parent))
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
    outline self = {report, tree_without_recursion(report->selection),
                    .costs = zp_cost_table_for(report->selection, page)};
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

/* The lines that lead to a row, for free(). A tree that is too deep for `room` columns does not
 * indent an only child, and loses its outer levels if that is not enough. */
static char *branches_to(const outline *self, uint32_t id, size_t room) {
    const tree_row *rows = self->rows.items;
    bool is_tight = (size_t)self->depth * LEVEL_COLUMNS > room;
    char *text = zp_format("%s", "");
    for (size_t at = id, used = 0; rows[at].parent; at = rows[at].parent) {
        bool is_last = !rows[at].next_sibling;
        if (is_tight && is_last && rows[rows[at].parent].first_child == at) continue;
        const char *own = is_last ? "└ " : "├ ", *passing = is_last ? "  " : "│ ";
        used += LEVEL_COLUMNS;
        char *inner = text;
        text = zp_format("%s%s", used > room ? "…" : at == id ? own : passing, inner);
        free(inner);
        if (used > room) break;
    }
    return text;
}

static char *label_of(const outline *self, uint32_t id, const zp_names *names,
                      const zp_style *style) {
    uint32_t node = self->rows.items[id].node;
    size_t room = style->cuts_text ? style->width - self->costs.width : ECOPROF_MAX_STRING_BYTES;
    char *branches = branches_to(self, id, room / 2);
    const char *gap = self->is_left_out[self->tree.nodes.items[node].parent] ? "… " : "";
    room -= zp_text_width(branches) + zp_text_width(gap);
    char *name = zp_text_printable(zp_names_get(names, zp_node_frame(&self->tree, node)->function));
    char *fitted = zp_grid_fit(name, ZP_COLUMN_NAME, room);
    char *label = zp_format("%s%s%s", branches, gap, fitted);
    free(fitted);
    free(name);
    free(branches);
    return label;
}

static void print(const zp_report *report, zp_page *page) {
    static const zp_column columns[] = {{"function", ZP_COLUMN_TEXT}, {0}};
    size_t limit = zp_report_rows(report, ROWS);
    outline self = make_outline(report, limit, page);
    /* A row's place tells it from its namesakes, so each name is as short as it can be. */
    zp_page_heading(page, "Call tree", ", callees included%s",
                    self.rows.count > limit ? "; --rows N shows more, and --focus RE one part"
                                            : "");
    zp_grid *grid = zp_cost_table_grid(&self.costs, columns, page);
    for (uint32_t id = 0; (id = next_row(&self, id));) {
        uint32_t node = self.rows.items[id].node;
        ecoprof_id function = zp_node_frame(&self.tree, node)->function;
        zp_names names = zp_function_names(report->selection, (zp_ranking){&function, 1});
        zp_cost_table_print_row(&self.costs, node, grid);
        zp_grid_take(grid, label_of(&self, id, &names, &page->style));
        zp_names_free(&names);
    }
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
        zp_cost_table_describe_row(&self.costs, row->node, object);
    }
    free_outline(&self);
}

const zp_section zp_section_call_tree = {ZP_IN_VIEW(TREE), print, ZP_IN_VIEW(TREE), describe};
