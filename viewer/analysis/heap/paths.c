/* Describes the chains of pointers that keep blocks alive, and ranks the blocks that retain most.
 */
#include "analysis/heap/paths.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/source/names.h"

#define RUNS_AT_EACH_END 6

/* Steps through one field of one type, as along a list. */
typedef struct {
    ecoprof_node_id node;
    uint32_t label;
    size_t count;
} run;

static char *step_name(const zp_heap_view *view, ecoprof_node_id node, bool is_whole) {
    const zp_heap_origin *origin = zp_origin_of(view->graph, node);
    bool is_untyped = origin->kind == ECOPROF_NODE_BLOCK && !origin->type;
    const char *text =
        ecoprof_text(view->profile, origin->kind == ECOPROF_NODE_BLOCK && !is_untyped
                                        ? origin->type
                                        : zp_allocating_name(view->selection, origin));
    char *name = is_whole ? zp_format("%s", text) : zp_name_shorten(text, 0);
    if (!is_untyped) return name;
    char *described = zp_format("[from %s]", name[0] ? name : ZP_UNKNOWN_NAME);
    free(name);
    return described;
}

char *zp_heap_step_text(const zp_heap_view *view, ecoprof_node_id node, uint32_t label,
                        bool is_whole) {
    const char *field = ecoprof_text(view->profile, view->graph->labels.items[label].field);
    char *name = step_name(view, node, is_whole);
    /* A bracketed name may hold an offset already, as in [from git+0x2896c0]. */
    char *step = name[0] == '[' && field[0] == '+'
                     ? zp_format("%.*s, byte %s]", (int)strlen(name) - 1, name, field + 1)
                     : zp_format("%s%s%s", name, strchr("[+", field[0]) ? "" : ".", field);
    free(name);
    return step;
}

static char *with_step_before(const zp_heap_view *view, run step, char *path, bool is_whole) {
    char *text = zp_heap_step_text(view, step.node, step.label, is_whole);
    char *longer = step.count > 1 ? zp_format("%s ×%zu -> %s", text, step.count, path)
                                  : zp_format("%s -> %s", text, path);
    free(text);
    free(path);
    return longer;
}

/* Moves `node` up past the run that leads to it. */
static run take_run(const zp_heap_view *view, ecoprof_node_id *node) {
    const ecoprof_heap *heap = view->heap;
    const zp_heap_label *labels = view->graph->labels.items;
    run taken = {heap->parents[*node], heap->parent_labels[*node], 0};
    do {
        taken.count++;
        *node = heap->parents[*node];
    } while (*node < view->block_count &&
             zp_group_of(view, heap->parents[*node]) == zp_group_of(view, taken.node) &&
             labels[heap->parent_labels[*node]].field == labels[taken.label].field);
    return taken;
}

char *zp_heap_path_text(zp_heap_view *view, ecoprof_node_id node, bool is_whole) {
    const ecoprof_heap *heap = zp_heap_analysed(view);
    char *path = step_name(view, node, is_whole);
    run outer[RUNS_AT_EACH_END];
    size_t outer_count = 0;
    for (size_t runs = 0; node < view->block_count && heap->parents[node] != ECOPROF_NO_NODE;
         runs++) {
        run step = take_run(view, &node);
        if (runs < RUNS_AT_EACH_END)
            path = with_step_before(view, step, path, is_whole);
        else
            outer[outer_count++ % RUNS_AT_EACH_END] = step;
    }
    size_t first = outer_count > RUNS_AT_EACH_END ? outer_count - RUNS_AT_EACH_END : 0;
    if (first) {
        char *whole = path;
        path = zp_format("… -> %s", whole);
        free(whole);
    }
    for (size_t i = first; i < outer_count; i++)
        path = with_step_before(view, outer[i % RUNS_AT_EACH_END], path, is_whole);
    return path;
}

static bool continues_its_kind(const zp_heap_view *view, ecoprof_node_id id) {
    ecoprof_node_id parent = view->heap->parents[id];
    return zp_group_of(view, view->heap->dominators[id]) == zp_group_of(view, id) ||
           (parent != ECOPROF_NO_NODE && zp_group_of(view, parent) == zp_group_of(view, id));
}

static bool leads_to_interest(const zp_heap_view *view, ecoprof_node_id root) {
    ZP_FOR_EDGES(edge, view->graph, root) {
        if (zp_is_of_interest(view, edge->to)) return true;
    }
    return zp_filters_narrow(&view->selection->filters);
}

static bool is_omitted_leak(const zp_heap_view *view, ecoprof_node_id id) {
    return view->omits_leaks && (zp_is_leak(&view->graph->nodes.items[id]) ||
                                 zp_origin_of(view->graph, id)->kind == ECOPROF_NODE_LEAKS);
}

static bool is_candidate(const zp_heap_view *view, ecoprof_node_id id, zp_heap_candidates wanted) {
    if (wanted == ZP_RANK_ROOTS)
        return id >= view->block_count && id + 1 < view->graph->nodes.count &&
               !is_omitted_leak(view, id) && leads_to_interest(view, id);
    return id < view->block_count && zp_is_of_interest(view, id) &&
           (wanted == ZP_RANK_BLOCKS ||
            (!is_omitted_leak(view, id) && !continues_its_kind(view, id)));
}

zp_ranking zp_heap_rank(zp_heap_view *view, zp_heap_candidates candidates, size_t limit) {
    const ecoprof_heap *heap = zp_heap_analysed(view);
    size_t count = view->graph->nodes.count;
    int64_t *scores = zp_allocate(count, sizeof *scores);
    for (size_t id = 0; id < count; id++)
        if (is_candidate(view, id, candidates)) scores[id] = (int64_t)heap->retained_bytes[id];
    zp_ranking top = zp_rank(scores, count, limit);
    free(scores);
    return top;
}

zp_heap_depth zp_heap_measure_depth(zp_heap_view *view) {
    const ecoprof_heap *heap = zp_heap_analysed(view);
    zp_heap_depth most = {.deepest = ECOPROF_NO_NODE};
    struct {
        uint32_t blocks, levels;
    } *depths = zp_allocate(view->graph->nodes.count, sizeof *depths);
    for (size_t i = 1; i < heap->reached_count; i++) {
        ecoprof_node_id id = heap->by_distance[i], parent = heap->parents[id];
        if (id >= view->block_count) continue;
        depths[id].blocks = depths[parent].blocks + 1;
        depths[id].levels =
            depths[parent].levels + (zp_group_of(view, id) != zp_group_of(view, parent));
        if (!zp_is_of_interest(view, id) || is_omitted_leak(view, id)) continue;
        most.blocks = depths[id].blocks;
        if (depths[id].levels < most.levels) continue;
        most.deepest_blocks = depths[id].blocks;
        most.levels = depths[id].levels;
        most.deepest = id;
    }
    free(depths);
    return most;
}
