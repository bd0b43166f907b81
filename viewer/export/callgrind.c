/* The format holds a graph: each line's own cost, and each call's cost with its callees. Readers
 * take a function's inclusive cost from the calls to it, so a call into a function that is already
 * on the stack is written with no cost, and recursion counts once. */
#include "export/callgrind.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/calls/edges.h"
#include "analysis/calls/lines.h"
#include "analysis/costs/estimates.h"
#include "export/contents.h"
#include "terminal/text.h"

typedef struct {
    const ecoprof *profile;
    zp_export_contents contents;
    FILE *out;
    /* A name is written whole once, and by its number from then on. */
    bool *is_file_named, *is_module_named, *is_function_named;
} exporter;

static void write_name(exporter *self, const char *key, bool *is_named, uint32_t id,
                       const char *name) {
    fprintf(self->out, "%s=(%u)", key, id + 1);
    if (!is_named[id]) {
        char *printable = zp_text_printable(*name ? name : "???");
        fprintf(self->out, " %s", printable);
        free(printable);
    }
    is_named[id] = true;
    fputc('\n', self->out);
}

/* `keys` are those of the module, the file and the function. */
static void write_function(exporter *self, const char *const keys[3], ecoprof_id id) {
    const ecoprof *profile = self->profile;
    const ecoprof_function *function = &profile->functions.items[id];
    write_name(self, keys[0], self->is_module_named, function->module,
               ecoprof_text(profile, profile->modules.items[function->module].path));
    write_name(self, keys[1], self->is_file_named, function->file,
               ecoprof_text(profile, function->file));
    write_name(self, keys[2], self->is_function_named, id, self->contents.names[id]);
}

static void write_owner(exporter *self, ecoprof_id frame) {
    fputc('\n', self->out);
    write_function(self, (const char *const[]){"ob", "fl", "fn"},
                   self->profile->frames.items[frame].function);
}

static void write_costs(exporter *self, ecoprof_id frame_id, int64_t *const *sums, size_t id) {
    const ecoprof_frame *frame = &self->profile->frames.items[frame_id];
    bool is_in_own_file = frame->file == self->profile->functions.items[frame->function].file;
    fprintf(self->out, "%u", is_in_own_file ? frame->line : 0);
    for (size_t i = 0; i < self->contents.metric_count; i++)
        fprintf(self->out, " %" PRId64, sums[i][id]);
    fputc('\n', self->out);
}

static void write_totals(exporter *self, const char *key, const zp_selection *selection) {
    fputs(key, self->out);
    for (size_t i = 0; i < self->contents.metric_count; i++)
        fprintf(self->out, " %" PRId64, zp_total(selection, self->contents.metrics[i]));
    fputc('\n', self->out);
}

/* An event's name has letters and digits only: "AllocBytes", "CpuNs". */
static void write_event(zp_metric metric, FILE *out) {
    bool starts_word = true;
    for (const char *at = zp_metrics[metric].name; *at; starts_word = *at++ == '-')
        if (*at != '-') fputc(starts_word ? *at - 'a' + 'A' : *at, out);
    if (zp_metrics[metric].unit == ZP_UNIT_NANOSECONDS) fputs("Ns", out);
}

static void write_header(exporter *self, const zp_selection *selection) {
    char *program = zp_text_printable(ecoprof_text(self->profile, self->profile->run.program));
    fprintf(self->out,
            "# callgrind format\nversion: 1\ncreator: zprof " ZPROF_VERSION "\npid: %u\ncmd: %s\n",
            self->profile->run.pid, program);
    char *note = zp_estimates_describe(self->profile);
    if (note) fprintf(self->out, "desc: %s\n", note);
    free(note);
    fputs("positions: line\nevents:", self->out);
    for (size_t i = 0; i < self->contents.metric_count; i++) {
        fputc(' ', self->out);
        write_event(self->contents.metrics[i], self->out);
    }
    fputc('\n', self->out);
    write_totals(self, "summary:", selection);
    free(program);
}

static void write_lines(exporter *self, const zp_selection *selection) {
    size_t count = self->contents.metric_count;
    zp_groups lines = zp_group_by_line(selection);
    int64_t *sums[ZP_METRIC_COUNT];
    for (size_t i = 0; i < count; i++)
        sums[i] = zp_sum_by(selection, self->contents.metrics[i], &lines);
    for (ecoprof_id frame = 0; frame < lines.count; frame++) {
        bool has_cost = false;
        for (size_t i = 0; i < count; i++) has_cost |= sums[i][frame] != 0;
        if (!has_cost) continue;
        write_owner(self, frame);
        write_costs(self, frame, sums, frame);
    }
    for (size_t i = 0; i < count; i++) free(sums[i]);
    free(lines.of_stack);
}

/* Sets `sums` for each metric and edge. Returns which edges the filters left any cost below. */
static bool *sum_edges(const exporter *self, const zp_selection *selection, const zp_tree *tree,
                       const zp_edges *edges, int64_t **sums) {
    uint32_t *functions = zp_allocate(tree->nodes.count, sizeof *functions);
    for (size_t node = 1; node < tree->nodes.count; node++)
        functions[node] = zp_node_frame(tree, node)->function;
    bool *outermost = zp_outermost_nodes(tree, functions, self->profile->functions.count);
    bool *is_used = zp_allocate(edges->list.count, sizeof *is_used);
    for (size_t i = 0; i < self->contents.metric_count; i++) {
        int64_t *costs = zp_sum_by(selection, self->contents.metrics[i], &tree->groups);
        zp_tree_accumulate(tree, costs);
        sums[i] = zp_allocate(edges->list.count, sizeof **sums);
        for (size_t node = 1; node < tree->nodes.count; node++) {
            is_used[edges->of_node[node]] |= costs[node] != 0;
            if (outermost[node]) sums[i][edges->of_node[node]] += costs[node];
        }
        free(costs);
    }
    free(outermost);
    free(functions);
    return is_used;
}

static void write_calls(exporter *self, const zp_selection *selection) {
    zp_tree tree = zp_tree_build(selection, ZP_TREE_BY_LINE);
    zp_edges edges = zp_edges_of(&tree, NULL);
    int64_t *sums[ZP_METRIC_COUNT];
    bool *is_used = sum_edges(self, selection, &tree, &edges, sums);
    zp_groups by_edge = {tree.groups.of_stack, edges.list.count};
    for (size_t stack = 0; stack < self->profile->stacks.count; stack++)
        by_edge.of_stack[stack] = edges.of_node[by_edge.of_stack[stack]];
    int64_t *calls = zp_sum_by(selection, ZP_METRIC_CALLS, &by_edge);
    for (size_t id = 1; id < edges.list.count; id++) {
        zp_edge edge = edges.list.items[id];
        if (!edge.site || !is_used[id]) continue;
        write_owner(self, edge.site);
        write_function(self, (const char *const[]){"cob", "cfi", "cfn"}, edge.callee);
        /* Readers take the cost after a count of 0 for the caller's own. */
        fprintf(self->out, "calls=%" PRId64 " %u\n", calls && calls[id] > 0 ? calls[id] : 1,
                self->profile->functions.items[edge.callee].line);
        write_costs(self, edge.site, sums, id);
    }
    for (size_t i = 0; i < self->contents.metric_count; i++) free(sums[i]);
    free(calls);
    free(is_used);
    zp_edges_free(&edges);
    zp_tree_free(&tree);
}

void zp_callgrind_write(const zp_selection *selection, FILE *out) {
    const ecoprof *profile = selection->profile;
    exporter self = {
        .profile = profile,
        .contents = zp_export_contents_of(selection),
        .out = out,
        .is_file_named = zp_allocate(profile->strings.count, sizeof(bool)),
        .is_module_named = zp_allocate(profile->modules.count, sizeof(bool)),
        .is_function_named = zp_allocate(profile->functions.count, sizeof(bool)),
    };
    write_header(&self, selection);
    write_lines(&self, selection);
    write_calls(&self, selection);
    write_totals(&self, "\ntotals:", selection);
    free(self.is_function_named);
    free(self.is_module_named);
    free(self.is_file_named);
    zp_export_contents_free(&self.contents);
}
