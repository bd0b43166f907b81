/* The call tree is walked once, with the current path kept as the text of a line. */
#include "export/folded.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/calls/tree.h"
#include "analysis/costs/ranking.h"
#include "analysis/source/names.h"
#include "terminal/text.h"

/* One count on each line. */
typedef struct {
    const zp_selection *selection;
    int64_t *sums; /* of each node, or of each function */
    int64_t remainder;
} counter;

typedef struct {
    FILE *out;
    zp_metric metric;
    counter counters[2];
    size_t counter_count;
    const zp_tree *tree;
    char **labels; /* of each function that has a cost */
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
static void write_line(folding *state, const char *path, size_t length, uint32_t id) {
    int64_t divisor = zp_metrics[state->metric].unit == ZP_UNIT_NANOSECONDS ? 1000 : 1;
    int64_t counts[ZP_COUNT_OF(state->counters)] = {0};
    for (size_t i = 0; i < state->counter_count; i++) {
        counter *side = &state->counters[i];
        if (side->sums[id] <= 0) continue;
        counts[i] = (side->sums[id] + side->remainder) / divisor;
        side->remainder = (side->sums[id] + side->remainder) % divisor;
    }
    if (counts[0] == 0 && counts[1] == 0) return;
    fwrite(path, 1, length, state->out);
    for (size_t i = 0; i < state->counter_count; i++) fprintf(state->out, " %" PRId64, counts[i]);
    fputc('\n', state->out);
}

/* Sets each counter's sums. Returns the largest of them for each group, for free(). */
static int64_t *sum_groups(folding *state, const zp_groups *groups) {
    int64_t *largest = zp_allocate(groups->count, sizeof *largest);
    for (size_t i = 0; i < state->counter_count; i++) {
        counter *side = &state->counters[i];
        side->sums = zp_sum_by(side->selection, state->metric, groups);
        for (size_t id = 0; id < groups->count; id++)
            if (side->sums[id] > largest[id]) largest[id] = side->sums[id];
    }
    return largest;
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
    write_line(state, state->path.items, state->path.count, node);
    state->path.items[state->path.count++] = ';';
}

static void leave(void *context, uint32_t node) {
    folding *state = context;
    state->path.count -= strlen(label_at(state, node)) + 1;
}

static void write_paths(folding *state, const zp_selection *selection) {
    zp_tree tree = zp_tree_build(selection, ZP_TREE_BY_FUNCTION);
    int64_t *costs = sum_groups(state, &tree.groups);
    zp_tree_accumulate(&tree, costs);
    int64_t *function_costs = zp_tree_function_totals(&tree, costs);
    state->labels = label_functions(selection, function_costs);
    free(function_costs);
    free(costs);

    state->tree = &tree;
    write_line(state, ZP_UNKNOWN_NAME, strlen(ZP_UNKNOWN_NAME), 0);
    zp_tree_walk(&tree, enter, leave, state);
    state->tree = NULL;
    zp_tree_free(&tree);
}

static void write_functions(folding *state, const zp_selection *selection) {
    zp_groups functions = zp_group_by_function(selection);
    int64_t *costs = sum_groups(state, &functions);
    state->labels = label_functions(selection, costs);
    zp_ranking ranking = zp_rank(costs, functions.count, ZP_ALL_ROWS);
    for (size_t i = 0; i < ranking.count; i++) {
        const char *label = state->labels[ranking.ids[i]];
        write_line(state, label, strlen(label), ranking.ids[i]);
    }
    free(ranking.ids);
    free(costs);
    free(functions.of_stack);
}

static void write_all(folding state) {
    const zp_selection *selection = state.counters[0].selection;
    if (state.metric == ZP_METRIC_SELF)
        write_functions(&state, selection);
    else
        write_paths(&state, selection);
    for (size_t id = 0; id < selection->profile->functions.count; id++) free(state.labels[id]);
    for (size_t i = 0; i < state.counter_count; i++) free(state.counters[i].sums);
    free(state.labels);
    free(state.path.items);
}

void zp_folded_write(const zp_selection *selection, zp_metric metric, FILE *out) {
    write_all((folding){out, metric, {{.selection = selection}}, .counter_count = 1});
}

void zp_folded_write_change(const zp_selection *before, const zp_selection *after, zp_metric metric,
                            FILE *out) {
    write_all(
        (folding){out, metric, {{.selection = before}, {.selection = after}}, .counter_count = 2});
}
