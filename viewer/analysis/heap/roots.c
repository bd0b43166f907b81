/* A *top* is a node that only the graph's root dominates: a root, or a shared block. Each root is
 * spread along the edges between tops. A top takes only a few roots, so the time is linear. */
#include "analysis/heap/roots.h"

#include <stdlib.h>

#include "analysis/heap/paths.h"
#include "containers/map.h"
#include "containers/strings.h"

typedef struct {
    ecoprof_node_id to;
    uint32_t next; /* the top's next link, or 0 */
} top_link;

typedef struct {
    zp_heap_view *view;
    uint32_t *first_links, *set_ids; /* by node */
    ZP_ARRAY(top_link) links;
    zp_root_sets sets;  /* the first is empty */
    zp_map larger_sets; /* by a set and a root to add */
} spreading;

static void link_tops(spreading *self) {
    const ecoprof_heap *heap = self->view->heap;
    ecoprof_node_id root = ecoprof_heap_root(heap);
    ecoprof_node_id *tops = zp_allocate(heap->graph->nodes.count, sizeof *tops);
    ZP_PUSH(&self->links, (top_link){0});
    for (size_t i = 1; i < heap->reached_count; i++) {
        ecoprof_node_id id = heap->by_distance[i];
        ecoprof_node_id top = tops[id] =
            heap->dominators[id] == root ? id : tops[heap->dominators[id]];
        if (zp_is_leak(&heap->graph->nodes.items[id])) continue;
        ZP_FOR_EDGES(edge, heap->graph, id) {
            if (heap->dominators[edge->to] != root || edge->to == top) continue;
            ZP_PUSH(&self->links, (top_link){edge->to, self->first_links[top]});
            self->first_links[top] = self->links.count - 1;
        }
    }
    free(tops);
}

/* Returns false if the top's set has that root already, or is full. */
static bool join(spreading *self, ecoprof_node_id top, ecoprof_node_id root) {
    zp_root_set set = self->sets.items[self->set_ids[top]];
    if (set.count > ZP_MOST_NAMED_ROOTS || (set.count && set.roots[set.count - 1] == root))
        return false;
    bool is_named = set.count < ZP_MOST_NAMED_ROOTS;
    uint32_t *larger =
        zp_map_at(&self->larger_sets, zp_key_pair(self->set_ids[top], is_named ? root : 0));
    if (!*larger) {
        if (is_named) set.roots[set.count] = root;
        set.count++;
        *larger = self->sets.count;
        ZP_PUSH(&self->sets, set);
    }
    self->set_ids[top] = *larger;
    return true;
}

static void spread_roots(spreading *self) {
    ZP_ARRAY(ecoprof_node_id) pending = {0};
    ZP_PUSH(&self->sets, (zp_root_set){0});
    for (ecoprof_node_id root = self->view->block_count; root < ecoprof_heap_root(self->view->heap);
         root++) {
        ZP_PUSH(&pending, root);
        while (pending.count > 0)
            for (uint32_t at = self->first_links[pending.items[--pending.count]]; at;
                 at = self->links.items[at].next)
                if (join(self, self->links.items[at].to, root))
                    ZP_PUSH(&pending, self->links.items[at].to);
    }
    free(pending.items);
}

static zp_root_sets sum_shared(zp_heap_view *view) {
    const uint64_t *retained_bytes = zp_heap_analysed(view)->retained_bytes;
    spreading self = {view, .first_links = zp_allocate(view->graph->nodes.count, sizeof(uint32_t)),
                      .set_ids = zp_allocate(view->graph->nodes.count, sizeof(uint32_t))};
    link_tops(&self);
    spread_roots(&self);
    for (ecoprof_node_id id = 0; id < view->block_count; id++) {
        if (!self.set_ids[id] || !zp_is_of_interest(view, id)) continue;
        zp_root_set *set = &self.sets.items[self.set_ids[id]];
        if (!set->retained_bytes || retained_bytes[id] > retained_bytes[set->node]) set->node = id;
        set->retained_bytes += (int64_t)retained_bytes[id];
    }
    free(self.first_links);
    free(self.set_ids);
    free(self.links.items);
    zp_map_free(&self.larger_sets);
    return self.sets;
}

zp_root_sets zp_heap_rank_roots(zp_heap_view *view, size_t limit) {
    zp_root_sets all = sum_shared(view), best = {0};
    zp_ranking lone = zp_heap_rank(view, ZP_RANK_ROOTS, limit);
    for (size_t i = 0; i < lone.count; i++) {
        ecoprof_node_id id = lone.ids[i];
        ZP_PUSH(&all, (zp_root_set){{id}, 1, id, (int64_t)view->heap->retained_bytes[id]});
    }
    int64_t *scores = zp_allocate(all.count, sizeof *scores);
    for (size_t i = 0; i < all.count; i++) scores[i] = all.items[i].retained_bytes;
    zp_ranking top = zp_rank(scores, all.count, limit);
    for (size_t i = 0; i < top.count; i++) ZP_PUSH(&best, all.items[top.ids[i]]);
    free(top.ids);
    free(scores);
    free(lone.ids);
    free(all.items);
    return best;
}

char *zp_root_set_name(const zp_heap_view *view, const zp_root_set *set, bool is_whole) {
    char *text = NULL;
    for (size_t i = 0; i < set->count; i++) {
        char *name =
            i < ZP_MOST_NAMED_ROOTS
                ? zp_origin_name(view, view->graph->nodes.items[set->roots[i]].origin, is_whole)
                : zp_format("others");
        char *longer = zp_format("%s%s%s", text ? text : "", text ? " + " : "", name);
        free(name);
        free(text);
        text = longer;
    }
    return text;
}
