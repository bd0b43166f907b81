/* A "sampled" profile lists whole stacks with their weights. That can be hundreds of megabytes, so
 * it is written as the tree is walked, and json-c only quotes the texts. */
#include "export/speedscope.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/calls/tree.h"
#include "analysis/costs/estimates.h"
#include "export/contents.h"
#include "output/json.h"

#define ID_DIGITS 10

typedef struct {
    FILE *out;
    const zp_tree *tree;
    const int64_t *sums; /* of each node */
    ZP_ARRAY(char) path; /* each function's id, and a comma after it */
    ZP_ARRAY(int64_t) weights;
} sampling;

static void write_text(const char *key, const char *text, FILE *out) {
    json_object *quoted = zp_json_text(text);
    fprintf(out, "\"%s\":%s", key,
            quoted ? json_object_to_json_string_ext(quoted, JSON_C_TO_STRING_NOSLASHESCAPE)
                   : "\"\"");
    json_object_put(quoted);
}

static void write_frames(const ecoprof *profile, char *const *names, FILE *out) {
    fputs("\"shared\":{\"frames\":[", out);
    for (ecoprof_id id = 0; id < profile->functions.count; id++) {
        const ecoprof_function *function = &profile->functions.items[id];
        fputs(id ? ",\n{" : "\n{", out);
        write_text("name", names[id], out);
        if (function->file) {
            fputc(',', out);
            write_text("file", ecoprof_text(profile, function->file), out);
        }
        if (function->file && function->line) fprintf(out, ",\"line\":%u", function->line);
        fputc('}', out);
    }
    fputs("]}", out);
}

static void enter(void *context, uint32_t node) {
    sampling *state = context;
    ZP_RESERVE(&state->path, state->path.count + ID_DIGITS + sizeof ",");
    state->path.count += sprintf(state->path.items + state->path.count, "%u,",
                                 zp_node_frame(state->tree, node)->function);
    if (state->sums[node] <= 0) return;
    fputs(state->weights.count ? ",\n[" : "\n[", state->out);
    fwrite(state->path.items, 1, state->path.count - 1, state->out);
    fputc(']', state->out);
    ZP_PUSH(&state->weights, state->sums[node]);
}

static void leave(void *context, uint32_t node) {
    (void)node;
    sampling *state = context;
    do state->path.count--;
    while (state->path.count > 0 && state->path.items[state->path.count - 1] != ',');
}

static void write_profile(const zp_selection *selection, const zp_tree *tree, zp_metric metric,
                          FILE *out) {
    static const char *const units[] = {
        [ZP_UNIT_COUNT] = "none", [ZP_UNIT_BYTES] = "bytes", [ZP_UNIT_NANOSECONDS] = "nanoseconds"};
    int64_t *sums = zp_sum_by(selection, metric, &tree->groups), total = 0;
    sampling state = {.out = out, .tree = tree, .sums = sums};
    fprintf(out, "\n{\"type\":\"sampled\",\"name\":\"%s%s\",\"unit\":\"%s\",\"samples\":[",
            zp_metrics[metric].name,
            zp_estimates_of(selection->profile).of_metric[metric] ? " (estimated)" : "",
            units[zp_metrics[metric].unit]);
    if (sums) {
        enter(&state, 0); /* what has no stack is under the unknown function */
        leave(&state, 0);
        zp_tree_walk(tree, enter, leave, &state);
    }
    fputs("],\n\"weights\":[", out);
    for (size_t i = 0; i < state.weights.count; i++) {
        fprintf(out, "%s%" PRId64, i ? "," : "", state.weights.items[i]);
        total += state.weights.items[i];
    }
    fprintf(out, "],\n\"startValue\":0,\"endValue\":%" PRId64 "}", total);
    free(state.weights.items);
    free(state.path.items);
    free(sums);
}

void zp_speedscope_write(const zp_selection *selection, FILE *out) {
    const ecoprof *profile = selection->profile;
    zp_export_contents contents = zp_export_contents_of(selection);
    zp_tree tree = zp_tree_build(selection, ZP_TREE_BY_FUNCTION);
    fputs("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
          "\"exporter\":\"zprof@" ZPROF_VERSION "\",\"activeProfileIndex\":0,",
          out);
    write_text("name", ecoprof_text(profile, profile->run.program), out);
    fputs(",\n", out);
    write_frames(profile, contents.names, out);
    fputs(",\n\"profiles\":[", out);
    /* There must be one, even if it is empty. */
    write_profile(selection, &tree, contents.metrics[0], out);
    for (size_t i = 1; i < contents.metric_count; i++) {
        if (zp_total(selection, contents.metrics[i]) <= 0) continue;
        fputc(',', out);
        write_profile(selection, &tree, contents.metrics[i], out);
    }
    fputs("]}\n", out);
    zp_tree_free(&tree);
    zp_export_contents_free(&contents);
}
