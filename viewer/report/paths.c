/* Direct recursion is shown as one frame with a count, or it would fill the line. */
#include "report/paths.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/calls/lines.h"

/* It bounds the work on a very deep path. A table may show any of these, to tell rows apart. */
#define MOST_STEPS 256

zp_names zp_path_names(const zp_tree *tree, zp_ranking nodes, const zp_filters *filters) {
    zp_names names = {
        .profile = tree->profile, .full = filters->full_names, .tell_overloads = true};
    for (size_t i = 0; i < nodes.count; i++)
        for (uint32_t node = nodes.ids[i]; node; node = tree->nodes.items[node].parent)
            zp_names_add(&names, zp_node_frame(tree, node)->function);
    zp_names_settle(&names);
    return names;
}

typedef struct {
    unsigned repeats;
    bool is_indirect; /* the step before it reached it through hidden frames */
} path_step;

/* Moves `node` to the first caller with another frame. */
static path_step take_step(const zp_tree *tree, uint32_t *node) {
    const zp_node *nodes = tree->nodes.items;
    path_step step = {0};
    for (ecoprof_id frame = nodes[*node].frame; *node && nodes[*node].frame == frame;
         step.repeats++) {
        step.is_indirect = tree->is_indirect && tree->is_indirect[*node];
        *node = nodes[*node].parent;
    }
    return step;
}

char *zp_path_text(const zp_tree *tree, uint32_t node, const zp_names *names) {
    char *path = zp_format("%s", node ? "" : ZP_UNKNOWN_NAME);
    for (unsigned steps = 0; node && steps < MOST_STEPS; steps++) {
        const ecoprof_frame *frame = zp_node_frame(tree, node);
        path_step step = take_step(tree, &node);
        bool follows_gap = node && (step.is_indirect || steps + 1 == MOST_STEPS);
        char line[16] = "", times[24] = "";
        if (tree->detail == ZP_TREE_BY_LINE && frame->line)
            snprintf(line, sizeof line, ":%u", frame->line);
        if (step.repeats > 1) snprintf(times, sizeof times, " ×%u", step.repeats);
        char *callees = path;
        path = zp_format("%s%s%s%s%s%s", follows_gap ? "… > " : "",
                         zp_names_get(names, frame->function), line, times, steps ? " > " : "",
                         callees);
        free(callees);
    }
    return path;
}

void zp_grid_path(zp_grid *grid, const zp_tree *tree, uint32_t node, const zp_names *names,
                  zp_metric metric) {
    zp_grid_take(grid, zp_path_text(tree, node, names));
    while (node) {
        zp_link step = {ZP_LINK_STEP, zp_node_frame(tree, node)->function, .metric = metric};
        if (tree->detail == ZP_TREE_BY_LINE) step.frame = tree->nodes.items[node].frame;
        path_step taken = take_step(tree, &node);
        step.repeats = taken.repeats;
        step.is_indirect = taken.is_indirect;
        zp_grid_link(grid, step);
    }
}

void zp_path_print_stack(const zp_tree *tree, uint32_t node, const zp_names *names, zp_page *page) {
    static const zp_column columns[] = {
        {"  source", ZP_COLUMN_PLACE}, {"function", ZP_COLUMN_NAME}, {"", ZP_COLUMN_FIGURE}, {0}};
    zp_grid *grid = zp_page_grid(page, columns, 1);
    while (node) {
        const ecoprof_frame *frame = zp_node_frame(tree, node);
        unsigned repeats = take_step(tree, &node).repeats;
        char *place = zp_place(tree->profile, frame->function, frame->file, frame->line);
        zp_grid_take(grid, zp_format("  %s", place));
        zp_grid_text(grid, zp_names_get(names, frame->function));
        zp_grid_take(grid, repeats > 1 ? zp_format("×%u", repeats) : NULL);
        free(place);
    }
}

void zp_path_describe(const zp_tree *tree, uint32_t node, bool full_names, json_object *row) {
    json_object *stack = zp_json_set_array(row, "stack");
    for (; node; node = tree->nodes.items[node].parent) {
        const ecoprof_frame *frame = zp_node_frame(tree, node);
        json_object *entry = zp_json_add_row(stack);
        zp_json_set_text(entry, "function",
                         zp_function_name(tree->profile, frame->function, full_names));
        zp_json_set_place(entry, tree->profile, frame->file, frame->line);
    }
}
