/* Adds up a snapshot's blocks by group, and compares the sums of two snapshots. */
#include "analysis/heap/sums.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/heap/paths.h"
#include "containers/map.h"

#define MOST_HOLDER_STEPS 4

static void add_block(zp_heap_amount *amount, const zp_heap_node *node) {
    amount->blocks++;
    amount->bytes += (int64_t)node->size_bytes;
}

static bool is_summed(const zp_heap_view *view, ecoprof_node_id id) {
    return zp_view_keeps(view, id) &&
           !(view->omits_runtime && view->graph->nodes.items[id].state == ECOPROF_RUNTIME);
}

zp_heap_amount zp_snapshot_total(const ecoprof_snapshot *snapshot) {
    zp_heap_amount total = {0};
    for (size_t id = zp_graph_block_count(snapshot->graph); id-- > 0;)
        add_block(&total, &snapshot->graph->nodes.items[id]);
    return total;
}

void zp_heap_sum_states(const zp_heap_view *view, zp_heap_amount amounts[ECOPROF_STATE_COUNT]) {
    memset(amounts, 0, ECOPROF_STATE_COUNT * sizeof *amounts);
    for (size_t id = 0; id < view->block_count; id++) {
        const zp_heap_node *node = &view->graph->nodes.items[id];
        if (view->is_kept[node->origin]) add_block(&amounts[node->state], node);
    }
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const zp_heap_sum *)left)->name, ((const zp_heap_sum *)right)->name);
}

static int compare_bytes(const void *left, const void *right) {
    const zp_heap_sum *a = left, *b = right;
    if (a->amount.bytes == b->amount.bytes) return compare_names(a, b);
    return a->amount.bytes > b->amount.bytes ? -1 : 1;
}

/* Merges equal names, drops what is nothing, and sorts. */
static zp_heap_sums settled(zp_heap_sums sums) {
    if (sums.count == 0) return sums;
    qsort(sums.items, sums.count, sizeof *sums.items, compare_names);
    size_t kept = 0;
    for (zp_heap_sum *sum = sums.items, *end = sum + sums.count; sum < end; sum++) {
        bool is_repeated = sum + 1 < end && compare_names(sum, sum + 1) == 0;
        if (is_repeated) {
            sum[1].amount.blocks += sum->amount.blocks;
            sum[1].amount.bytes += sum->amount.bytes;
            sum[1].retained_bytes += sum->retained_bytes;
        }
        if (is_repeated || (!sum->amount.blocks && !sum->amount.bytes))
            free(sum->name);
        else
            sums.items[kept++] = *sum;
    }
    sums.count = kept;
    qsort(sums.items, sums.count, sizeof *sums.items, compare_bytes);
    return sums;
}

/* A block counts only if none of its group dominates it. The walk keeps, for each group, how many
 * are open above. */
static void add_retained(const zp_heap_view *view, const ecoprof_heap *heap,
                         zp_heap_sum *by_group) {
    size_t count = view->graph->nodes.count;
    ecoprof_node_id root = count - 1;
    uint32_t *first_child = zp_allocate(count, sizeof *first_child); /* plus 1 */
    uint32_t *next_sibling = zp_allocate(count, sizeof *next_sibling);
    uint32_t *open = zp_allocate(view->graph->origins.count, sizeof *open);
    for (ecoprof_node_id id = root; id-- > 0;) {
        next_sibling[id] = first_child[heap->dominators[id]];
        first_child[heap->dominators[id]] = id + 1;
    }
    for (ecoprof_node_id at = root; at != ECOPROF_NO_NODE;) {
        if (!first_child[at]) {
            open[zp_group_of(view, at)] -= is_summed(view, at);
            at = heap->dominators[at];
            continue;
        }
        ecoprof_node_id child = first_child[at] - 1;
        first_child[at] = next_sibling[child];
        at = child;
        if (is_summed(view, at) && open[zp_group_of(view, at)]++ == 0)
            by_group[zp_group_of(view, at)].retained_bytes += (int64_t)heap->retained_bytes[at];
    }
    free(first_child);
    free(next_sibling);
    free(open);
}

zp_heap_sums zp_heap_sum_types(zp_heap_view *view) {
    zp_heap_sum *by_group = zp_allocate(view->graph->origins.count, sizeof *by_group);
    for (size_t id = 0; id < view->block_count; id++)
        if (is_summed(view, id))
            add_block(&by_group[zp_group_of(view, id)].amount, &view->graph->nodes.items[id]);
    add_retained(view, zp_heap_analysed(view), by_group);
    zp_heap_sums sums = {0};
    for (size_t group = 0; group < view->graph->origins.count; group++) {
        if (!by_group[group].amount.blocks) continue;
        by_group[group].name = zp_origin_name(view, group, true);
        ZP_PUSH(&sums, by_group[group]);
    }
    free(by_group);
    return settled(sums);
}

/* Whether each group has exactly one block. For free(). */
static bool *find_singletons(const zp_heap_view *view) {
    bool *is_seen = zp_allocate(view->graph->origins.count, sizeof *is_seen);
    bool *is_single = zp_allocate(view->graph->origins.count, sizeof *is_single);
    for (size_t id = 0; id < view->block_count; id++) {
        uint32_t group = zp_group_of(view, id);
        is_single[group] = !is_seen[group];
        is_seen[group] = true;
    }
    free(is_seen);
    return is_single;
}

static char *holder_name(const zp_heap_view *view, const char *above, ecoprof_node_id node,
                         uint32_t label) {
    char *step = zp_heap_step_text(view, node, label, true);
    char *name = zp_format("%s%s%s", above ? above : "", above ? " -> " : "", step);
    free(step);
    return name;
}

/* A holder's path goes on through objects that are the only ones of their type, since a program
 * often keeps all that it has in one of those. */
zp_holders zp_holders_find(zp_heap_view *view) {
    const ecoprof_heap *heap = zp_heap_analysed(view);
    const zp_graph *graph = view->graph;
    zp_holders holders = {.of_block = zp_allocate(view->block_count, sizeof *holders.of_block)};
    ZP_PUSH(&holders.names, zp_format("%s", ""));
    zp_map numbers = {0};
    bool *is_single = find_singletons(view);
    struct {
        uint32_t holder;
        uint32_t steps_left; /* that the holder's path may still take from here */
    } *nodes = zp_allocate(graph->nodes.count, sizeof *nodes);
    for (size_t i = 1; i < heap->reached_count; i++) {
        ecoprof_node_id id = heap->by_distance[i], parent = heap->parents[id];
        uint32_t label = heap->parent_labels[id];
        nodes[id].holder = nodes[parent].holder;
        if (id >= view->block_count) nodes[id].steps_left = MOST_HOLDER_STEPS;
        if (id >= view->block_count || (parent < view->block_count && !nodes[parent].steps_left))
            continue;
        uint32_t *number = zp_map_at(&numbers, zp_key_pair(parent, label));
        if (!*number) {
            const char *above =
                parent < view->block_count ? holders.names.items[nodes[parent].holder] : NULL;
            char *name = holder_name(view, above, parent, label);
            ZP_PUSH(&holders.names, name);
            *number = holders.names.count;
        }
        nodes[id].holder = *number - 1;
        if (is_single[zp_group_of(view, id)] && nodes[parent].steps_left)
            nodes[id].steps_left = nodes[parent].steps_left - 1;
    }
    for (size_t id = 0; id < view->block_count; id++) holders.of_block[id] = nodes[id].holder;
    free(nodes);
    free(is_single);
    zp_map_free(&numbers);
    return holders;
}

void zp_holders_free(zp_holders *holders) {
    zp_strings_free(&holders->names);
    free(holders->of_block);
}

static zp_heap_sums sum_by_holder(zp_heap_view *view, bool by_type_too) {
    zp_holders holders = zp_holders_find(view);
    zp_heap_sums sums = {zp_allocate(1, sizeof *sums.items), 0, 1};
    zp_map numbers = {0};
    for (size_t id = 0; id < view->block_count; id++) {
        uint32_t holder = holders.of_block[id], group = by_type_too ? zp_group_of(view, id) : 0;
        if (!holder || !is_summed(view, id)) continue;
        uint32_t *number = zp_map_at(&numbers, zp_key_pair(holder, group));
        if (!*number) {
            char *type = by_type_too ? zp_origin_name(view, group, true) : NULL;
            char *name = zp_format("%s%s%s", type ? type : "", type ? "\n" : "",
                                   holders.names.items[holder]);
            ZP_PUSH(&sums, (zp_heap_sum){.name = name});
            *number = sums.count;
            free(type);
        }
        add_block(&sums.items[*number - 1].amount, &view->graph->nodes.items[id]);
    }
    zp_map_free(&numbers);
    zp_holders_free(&holders);
    return settled(sums);
}

zp_heap_sums zp_heap_sum_holders(zp_heap_view *view) {
    return sum_by_holder(view, false);
}

zp_heap_sums zp_heap_sum_pairs(zp_heap_view *view) {
    return sum_by_holder(view, true);
}

static void add_all(zp_heap_sums *to, const zp_heap_sums *from, int sign) {
    for (size_t i = 0; i < from->count; i++) {
        const zp_heap_sum *sum = &from->items[i];
        ZP_PUSH(to, (zp_heap_sum){zp_format("%s", sum->name),
                                  {sign * sum->amount.blocks, sign * sum->amount.bytes},
                                  sign * sum->retained_bytes});
    }
}

zp_heap_sums zp_heap_growth(const zp_heap_sums *before, const zp_heap_sums *after) {
    zp_heap_sums growth = {0};
    add_all(&growth, before, -1);
    add_all(&growth, after, 1);
    return settled(growth);
}

void zp_heap_sums_free(zp_heap_sums *sums) {
    for (size_t i = 0; i < sums->count; i++) free(sums->items[i].name);
    free(sums->items);
}

static int compare_leaks(const void *left, const void *right) {
    const zp_leak_site *a = left, *b = right;
    int64_t a_bytes = a->direct.bytes + a->indirect.bytes;
    int64_t b_bytes = b->direct.bytes + b->indirect.bytes;
    if (!a->direct.blocks != !b->direct.blocks) return a->direct.blocks ? -1 : 1;
    if (a_bytes != b_bytes) return a_bytes > b_bytes ? -1 : 1;
    return a->origin < b->origin ? -1 : 1;
}

zp_leak_sites zp_heap_sum_leaks(const zp_heap_view *view, const zp_groups *stacks) {
    zp_leak_sites sites = {zp_allocate(1, sizeof *sites.items), 0, 1};
    zp_map numbers = {0};
    for (size_t id = 0; id < view->block_count; id++) {
        const zp_heap_node *node = &view->graph->nodes.items[id];
        if (!zp_is_leak(node) || node->state == ECOPROF_SUPPRESSED || !zp_view_keeps(view, id))
            continue;
        ecoprof_id stack = zp_origin_of(view->graph, id)->stack;
        uint32_t *number =
            zp_map_at(&numbers, zp_key_pair(stacks->of_stack[stack], zp_group_of(view, id)));
        if (!*number) {
            ZP_PUSH(&sites, (zp_leak_site){stack, .origin = node->origin});
            *number = sites.count;
        }
        zp_leak_site *site = &sites.items[*number - 1];
        add_block(node->state == ECOPROF_LEAKED ? &site->direct : &site->indirect, node);
    }
    zp_map_free(&numbers);
    if (sites.count) qsort(sites.items, sites.count, sizeof *sites.items, compare_leaks);
    return sites;
}
