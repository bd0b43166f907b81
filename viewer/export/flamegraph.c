/* Callers are above their callees, so that deep C++ stacks begin on the first screen. Widths are
 * percentages, so the graph fills its window. The script and the styles are in flamegraph/. */
#include "export/flamegraph.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/calls/lines.h"
#include "analysis/calls/tree.h"
#include "analysis/costs/ranking.h"
#include "analysis/source/names.h"
#include "assets/assets.h"
#include "export/contents.h"
#include "output/figures.h"
#include "terminal/text.h"

#define MOST_FRAMES 15000 /* the widest; a browser would be slow with many more */
#define BAR_PX 76
#define ROW_PX 19

typedef struct {
    uint32_t node, depth;
    int64_t start;
    const char *name; /* whole */
} box;

typedef struct {
    const zp_selection *selection;
    zp_metric metric;
    zp_estimates estimates;
    zp_tree tree;
    zp_export_contents contents;      /* for the names, which are those of the web page */
    int64_t *before, *after, *widths; /* of each node with its callees; `before` may be NULL */
    ZP_ARRAY(box) boxes;              /* the root first */
    uint32_t depth;
    bool is_cut;
    FILE *out;
} graph;

static void write_escaped(const char *text, FILE *out) {
    char *printable = zp_text_printable(text);
    for (const char *at = printable; *at; at++) {
        /* XML has no U+FFFE or U+FFFF. */
        if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0) {
            fputs("\xef\xbf\xbd", out);
            at += 2;
        } else if (strchr("<>&\"'", *at)) {
            fprintf(out, "&#%d;", *at);
        } else {
            fputc(*at, out);
        }
    }
    free(printable);
}

static uint32_t parent_of(const graph *self, const box *of) {
    return self->tree.nodes.items[of->node].parent;
}

/* Siblings are in order of name, so that two graphs of one program look alike. */
static int by_parent_and_name(const void *left, const void *right, void *context) {
    const box *a = left, *b = right;
    if (parent_of(context, a) != parent_of(context, b))
        return parent_of(context, a) < parent_of(context, b) ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->node > b->node) - (a->node < b->node);
}

static int depth_first(const void *left, const void *right) {
    const box *a = left, *b = right;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    return (a->depth > b->depth) - (a->depth < b->depth);
}

/* A parent's id is below its children's, so it has its place before they need it. */
static void lay_out(graph *self) {
    zp_ranking widest = zp_rank(self->widths, self->tree.nodes.count, MOST_FRAMES + 1);
    self->is_cut = widest.count > MOST_FRAMES;
    ZP_PUSH(&self->boxes, (box){.name = "all"});
    for (size_t i = 0; i < widest.count - self->is_cut; i++) {
        ecoprof_id function = zp_node_frame(&self->tree, widest.ids[i])->function;
        const char *name =
            zp_function_name(self->tree.profile, function, self->selection->filters.full_names);
        if (widest.ids[i]) ZP_PUSH(&self->boxes, (box){.node = widest.ids[i], .name = name});
    }
    box *boxes = self->boxes.items;
    qsort_r(boxes + 1, self->boxes.count - 1, sizeof *boxes, by_parent_and_name, self);
    zp_map positions = {0};
    for (size_t i = 1; i < self->boxes.count; i++) {
        const box *parent = &boxes[zp_map_get(&positions, parent_of(self, &boxes[i]))];
        bool is_first = i == 1 || parent_of(self, &boxes[i - 1]) != parent_of(self, &boxes[i]);
        boxes[i].start =
            is_first ? parent->start : boxes[i - 1].start + self->widths[boxes[i - 1].node];
        boxes[i].depth = parent->depth + 1;
        if (boxes[i].depth > self->depth) self->depth = boxes[i].depth;
        *zp_map_at(&positions, boxes[i].node) = i;
    }
    qsort(boxes, self->boxes.count, sizeof *boxes, depth_first);
    zp_map_free(&positions);
    free(widest.ids);
}

/* The user's code is warm and libraries are cool. A name keeps its shade from graph to graph. */
static unsigned colour_of(const graph *self, const box *frame) {
    static const unsigned own[] = {0xffb266, 0xffc46b, 0xff9f6b, 0xffd277, 0xfba65a, 0xffba85};
    static const unsigned library[] = {0xa9cbe3, 0xb7d5e8, 0x9fc5d9, 0xb3d6d6, 0xbccbea, 0xa8d0dc};
    const unsigned neutral = 0xdcdad5;
    if (self->before) {
        double change = (double)(self->after[frame->node] - self->before[frame->node]);
        if (change == 0) return neutral;
        unsigned fade = (unsigned)(100 * sqrt(fabs(change) / (double)self->widths[frame->node]));
        if (change > 0) return (0xdc + fade / 3) << 16 | (0xda - fade) << 8 | (0xd5 - fade);
        return (0xdc - fade) << 16 | (0xda - fade / 2) << 8 | (0xd5 + fade / 3);
    }
    ecoprof_id function = zp_node_frame(&self->tree, frame->node)->function;
    uint32_t flags = self->tree.profile->functions.items[function].flags;
    if (!frame->node || flags & ECOPROF_FUNCTION_SYNTHETIC) return neutral;
    size_t shade = zp_hash_text(frame->name) % ZP_COUNT_OF(own);
    return self->selection->is_own[function] ? own[shade] : library[shade];
}

static void write_cost(const graph *self, uint32_t node) {
    if (self->before)
        fprintf(self->out, "%s → ",
                zp_marked_amount(&self->estimates, self->metric, self->before[node]).text);
    fputs(zp_marked_amount(&self->estimates, self->metric, self->after[node]).text, self->out);
}

static void write_box(const graph *self, const box *frame) {
    const ecoprof *profile = self->tree.profile;
    FILE *out = self->out;
    ecoprof_id id = zp_node_frame(&self->tree, frame->node)->function;
    const ecoprof_function *function = &profile->functions.items[id];
    const char *name = frame->node ? self->contents.names[id] : frame->name;
    char *place = zp_place(profile, id, function->file, function->line);
    int64_t width = self->widths[frame->node];
    double percent = self->widths[0] > 0 ? 100 / (double)self->widths[0] : 0;
    fprintf(out,
            "<svg class=\"frame\" x=\"%.4f%%\" y=\"%u\" width=\"%.4f%%\" height=\"%d\" "
            "data-start=\"%" PRId64 "\" data-cost=\"%" PRId64 "\"><title>",
            (double)frame->start * percent, frame->depth * ROW_PX, (double)width * percent, ROW_PX,
            frame->start, width);
    write_escaped(name, out);
    fputs(": ", out);
    write_cost(self, frame->node);
    if (!self->before) fprintf(out, ", %s", zp_percent(width, self->widths[0]).text);
    fputs(*place ? " · " : "", out);
    write_escaped(place, out);
    fprintf(out,
            "</title><rect width=\"100%%\" height=\"100%%\" rx=\"2\" fill=\"#%06x\"/>"
            "<text x=\"4\" y=\"13.5\">",
            colour_of(self, frame));
    write_escaped(name, out);
    fputs("</text></svg>\n", out);
    free(place);
}

static void write_heading(const graph *self) {
    const ecoprof *profile = self->tree.profile;
    write_escaped(ecoprof_text(profile, profile->run.program), self->out);
    fprintf(self->out, ": %s, ", zp_metrics[self->metric].name);
    write_cost(self, 0);
}

static void write_bar(const graph *self) {
    FILE *out = self->out;
    bool is_time = self->metric == ZP_METRIC_TIME || self->metric == ZP_METRIC_SELF;
    const char *clock =
        zp_selection_shows_elapsed(self->selection) ? "Elapsed time. " : "CPU time. ";
    fprintf(out, "<g id=\"bar\"><rect width=\"100%%\" height=\"%d\" fill=\"none\"/>\n", BAR_PX);
    fputs("<text id=\"heading\" x=\"1%\" y=\"26\">", out);
    write_heading(self);
    fprintf(out, "</text>\n<text x=\"1%%\" y=\"46\">%s%s", is_time ? clock : "",
            self->before ? "Red grew and blue shrank; a width is both runs together."
                         : "Your code is orange and libraries are blue.");
    if (self->estimates.of_metric[self->metric]) fputs(" Light mode: ~ is an estimate.", out);
    if (self->is_cut)
        fprintf(out, " Only the %s widest frames are drawn.", zp_count(MOST_FRAMES).text);
    fputs("</text>\n<text id=\"details\" x=\"1%\" y=\"66\"/>\n"
          "<g id=\"tools\" style=\"display:none\" text-anchor=\"end\">\n"
          "<text id=\"reset\" x=\"76%\" y=\"26\">Reset zoom</text>\n"
          "<text id=\"matched\" x=\"99%\" y=\"50\"/>\n"
          "<foreignObject x=\"77%\" y=\"9\" width=\"22%\" height=\"28\"><input id=\"search\" "
          "xmlns=\"http://www.w3.org/1999/xhtml\" placeholder=\"Search: text or "
          "/pattern/\"/></foreignObject>\n"
          "</g></g>\n",
          out);
}

static void write_asset(const char *tag, const char *path, FILE *out) {
    const zp_asset *asset = zp_flamegraph_assets;
    while (strcmp(asset->path, path) != 0) asset++;
    fprintf(out, "<%s><![CDATA[\n%.*s]]></%s>\n", tag, (int)asset->size, asset->bytes, tag);
}

static void write_graph(graph *self) {
    FILE *out = self->out;
    lay_out(self);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "
            "width=\"100%%\" height=\"%u\" font-family=\"sans-serif\" font-size=\"12\">\n<title>",
            BAR_PX + (self->depth + 2) * ROW_PX);
    write_heading(self);
    fputs("</title>\n", out);
    write_asset("style", "graph.css", out);
    fprintf(out, "<svg id=\"frames\" x=\"1%%\" y=\"%d\" width=\"98%%\">\n", BAR_PX);
    for (size_t i = 0; i < self->boxes.count; i++) write_box(self, &self->boxes.items[i]);
    fputs("</svg>\n", out);
    write_bar(self);
    write_asset("script", "graph.js", out);
    fputs("</svg>\n", out);
    free(self->boxes.items);
}

/* The metric "self" has no callers, so each function is a child of the root. */
static zp_tree flat_tree(const zp_selection *selection) {
    const ecoprof *profile = selection->profile;
    ecoprof_id *alike = zp_frames_alike(profile, ZP_TREE_BY_FUNCTION);
    zp_tree tree = {profile, .groups = zp_group_by_frame(selection, alike, profile->frames.count)};
    for (ecoprof_id id = 0; id < profile->frames.count; id++)
        ZP_PUSH(&tree.nodes, (zp_node){0, id});
    free(alike);
    return tree;
}

static int64_t *costs_of(const graph *self, const zp_selection *selection) {
    int64_t *costs = zp_sum_by(selection, self->metric, &self->tree.groups);
    for (size_t node = 0; node < self->tree.nodes.count; node++)
        if (costs[node] < 0) costs[node] = 0;
    zp_tree_accumulate(&self->tree, costs);
    return costs;
}

void zp_flamegraph_write_change(const zp_selection *before, const zp_selection *after,
                                zp_metric metric, FILE *out) {
    graph self = {.selection = after,
                  .metric = metric,
                  .estimates = zp_estimates_of(after->profile),
                  .contents = zp_export_contents_of(after),
                  .out = out};
    self.tree =
        metric == ZP_METRIC_SELF ? flat_tree(after) : zp_tree_build(after, ZP_TREE_BY_FUNCTION);
    self.before = before ? costs_of(&self, before) : NULL;
    self.after = costs_of(&self, after);
    self.widths = zp_allocate(self.tree.nodes.count, sizeof *self.widths);
    for (size_t node = 0; node < self.tree.nodes.count; node++)
        self.widths[node] = self.after[node] + (self.before ? self.before[node] : 0);
    write_graph(&self);
    free(self.widths);
    free(self.after);
    free(self.before);
    zp_export_contents_free(&self.contents);
    zp_tree_free(&self.tree);
}

void zp_flamegraph_write(const zp_selection *selection, zp_metric metric, FILE *out) {
    zp_flamegraph_write_change(NULL, selection, metric, out);
}
