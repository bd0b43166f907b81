/* The call tree is walked once, with the current path kept as the text of a line. */
#include "export/folded.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/names.h"
#include "analysis/ranking.h"
#include "analysis/text.h"
#include "analysis/tree.h"

typedef struct {
    FILE *out;
    const zp_tree *tree;
    const int64_t *sums; /* of each node */
    char **labels;       /* of each function that has a cost */
    int64_t divisor, remainder;
    ZP_ARRAY(char) path;
} folding;

/* Readers take ";" for the next frame, and a last word of digits for a second count. */
static char *label_of(const char *name) {
    char *label = zp_text_printable(name);
    for (char *at = label; (at = strchr(at, ';'));) *at = ',';
    char *space = strrchr(label, ' ');
    if (space && space[1 + strspn(space + 1, "0123456789.")] == '\0') *space = '_';
    if (label[0] == ' ' || label[0] == '#') label[0] = '_';
    return label;
}

static char **label_functions(const zp_selection *selection, const int64_t *function_costs) {
    const ecoprof *profile = selection->profile;
    zp_names names = {.profile = profile, .full = selection->filters.full_names};
    for (ecoprof_id id = 0; id < profile->functions.count; id++)
        if (function_costs[id] > 0) zp_names_add(&names, id);
    zp_names_settle(&names);
    char **labels = zp_allocate(profile->functions.count, sizeof *labels);
    for (ecoprof_id id = 0; id < profile->functions.count; id++)
        if (function_costs[id] > 0) labels[id] = label_of(zp_names_get(&names, id));
    zp_names_free(&names);
    return labels;
}

/* What rounding takes from one line goes to the next, so that the lines add up to the total. */
static void write_line(folding *state, const char *path, size_t length, int64_t sum) {
    if (sum <= 0) return;
    int64_t count = (sum + state->remainder) / state->divisor;
    state->remainder = (sum + state->remainder) % state->divisor;
    if (count == 0) return;
    fwrite(path, 1, length, state->out);
    fprintf(state->out, " %" PRId64 "\n", count);
}

static const char *label_at(const folding *state, uint32_t node) {
    const char *label = state->labels[zp_node_frame(state->tree, node)->function];
    return label ? label : "";
}

static void enter(void *context, uint32_t node) {
    folding *state = context;
    const char *label = label_at(state, node);
    size_t length = strlen(label);
    ZP_RESERVE(&state->path, state->path.count + length + 1);
    memcpy(state->path.items + state->path.count, label, length);
    state->path.count += length;
    write_line(state, state->path.items, state->path.count, state->sums[node]);
    state->path.items[state->path.count++] = ';';
}

static void leave(void *context, uint32_t node) {
    folding *state = context;
    state->path.count -= strlen(label_at(state, node)) + 1;
}

static void write_paths(folding *state, const zp_selection *selection, zp_metric metric) {
    zp_tree tree = zp_tree_build(selection, ZP_TREE_BY_FUNCTION);
    int64_t *sums = zp_sum_by(selection, metric, &tree.groups);
    int64_t *lines_below = zp_allocate(tree.nodes.count, sizeof *lines_below);
    for (size_t node = 0; node < tree.nodes.count; node++) lines_below[node] = sums[node] > 0;
    zp_tree_accumulate(&tree, lines_below);
    int64_t *lines_through = zp_tree_function_totals(&tree, lines_below);
    state->labels = label_functions(selection, lines_through);
    free(lines_through);
    free(lines_below);

    state->tree = &tree;
    state->sums = sums;
    write_line(state, ZP_UNKNOWN_NAME, strlen(ZP_UNKNOWN_NAME), sums[0]);
    zp_tree_walk(&tree, enter, leave, state);
    state->tree = NULL;
    free(sums);
    zp_tree_free(&tree);
}

static void write_functions(folding *state, const zp_selection *selection, zp_metric metric) {
    zp_groups functions = zp_group_by_function(selection);
    int64_t *sums = zp_sum_by(selection, metric, &functions);
    state->labels = label_functions(selection, sums);
    zp_ranking ranking = zp_rank(sums, functions.count, ZP_ALL_ROWS);
    for (size_t i = 0; i < ranking.count; i++) {
        const char *label = state->labels[ranking.ids[i]];
        write_line(state, label, strlen(label), sums[ranking.ids[i]]);
    }
    free(ranking.ids);
    free(sums);
    free(functions.of_stack);
}

void zp_folded_write(const zp_selection *selection, zp_metric metric, FILE *out) {
    folding state = {.out = out,
                     .divisor = zp_metrics[metric].unit == ZP_UNIT_NANOSECONDS ? 1000 : 1};
    if (metric == ZP_METRIC_SELF)
        write_functions(&state, selection, metric);
    else
        write_paths(&state, selection, metric);
    for (size_t id = 0; id < selection->profile->functions.count; id++) free(state.labels[id]);
    free(state.labels);
    free(state.path.items);
}
