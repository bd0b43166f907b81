/* Building and walking the call tree, in time that is linear in its size. */
#include "analysis/calls/tree.h"

#include <stdlib.h>

#include "containers/map.h"

/* A large tree is far outside the cache, so what a step will need is fetched this many before. */
#define LOOKAHEAD 8

ecoprof_id *zp_frames_alike(const ecoprof *profile, zp_tree_detail detail) {
    ecoprof_id *alike = zp_allocate(profile->frames.count, sizeof *alike);
    zp_map lines = {0}, firsts = {0};
    for (ecoprof_id id = 1; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        uint32_t line = 0;
        if (detail == ZP_TREE_BY_LINE) {
            uint32_t *known = zp_map_at(&lines, zp_key_pair(frame->file, frame->line));
            line = *known = *known ? *known : id;
        }
        uint32_t *first = zp_map_at(&firsts, zp_key_pair(frame->function, line));
        alike[id] = *first = *first ? *first : id;
    }
    zp_map_free(&lines);
    zp_map_free(&firsts);
    return alike;
}

const ecoprof_id *zp_selection_alike(const zp_selection *selection, zp_tree_detail detail) {
    ecoprof_id **known = &selection->alike_frames[detail];
    if (!*known) *known = zp_frames_alike(selection->profile, detail);
    return *known;
}

typedef struct {
    const zp_tree *tree;
    zp_node node;
} node_key;

static bool is_node(const void *wanted, uint32_t id) {
    const node_key *key = wanted;
    zp_node node = key->tree->nodes.items[id];
    return node.parent == key->node.parent && node.frame == key->node.frame;
}

/* Most nodes have one child, so the first is kept by its parent's id and only others are hashed. */
typedef struct {
    struct first_child {
        uint32_t node;
        ecoprof_id frame;
    } * first;
    zp_index others;
} child_finder;

static uint32_t intern_node(zp_tree *tree, child_finder *children, zp_node node) {
    struct first_child *first = &children->first[node.parent];
    if (!first->node) {
        *first = (struct first_child){tree->nodes.count, node.frame};
    } else {
        if (first->frame == node.frame) return first->node;
        uint64_t hash = zp_hash_bytes(&node, sizeof node);
        uint32_t id = zp_index_find(&children->others, hash, is_node, &(node_key){tree, node});
        if (id) return id;
        zp_index_add(&children->others, hash, tree->nodes.count);
    }
    ZP_PUSH(&tree->nodes, node);
    return tree->nodes.count - 1;
}

zp_tree zp_tree_build(const zp_selection *selection, zp_tree_detail detail) {
    const ecoprof *profile = selection->profile;
    const ecoprof_stack *stacks = profile->stacks.items;
    size_t count = profile->stacks.count;
    const ecoprof_id *alike = zp_selection_alike(selection, detail);
    uint32_t *nodes = zp_allocate(count, sizeof *nodes);
    child_finder children = {.first = zp_allocate(count, sizeof *children.first)};
    zp_tree tree = {.profile = profile, .detail = detail};
    /* Room for the most there can be. Pages that stay untouched cost nothing. */
    tree.nodes.items = zp_allocate(count, sizeof(zp_node));
    tree.nodes.capacity = count;
    tree.nodes.count = 1;
    if (selection->filters.mine) tree.is_indirect = zp_allocate(count, sizeof *tree.is_indirect);
    for (ecoprof_id id = 1; id < count; id++) {
        ecoprof_id shown = selection->shown[id];
        if (!shown) continue;
        if (id + 2 * LOOKAHEAD < count) {
            __builtin_prefetch(&nodes[stacks[id + 2 * LOOKAHEAD].parent]);
            __builtin_prefetch(&alike[stacks[id + 2 * LOOKAHEAD].frame]);
        }
        /* A stack whose caller is as new as itself needs nothing that is far away. */
        if (id + LOOKAHEAD < count && stacks[id + LOOKAHEAD].parent < id) {
            ecoprof_stack soon = stacks[id + LOOKAHEAD];
            zp_node node = {nodes[soon.parent], alike[soon.frame]};
            __builtin_prefetch(&children.first[node.parent]);
            zp_index_prefetch(&children.others, zp_hash_bytes(&node, sizeof node));
        }
        zp_node node = {nodes[stacks[id].parent], alike[stacks[id].frame]};
        nodes[id] = shown == id ? intern_node(&tree, &children, node) : nodes[shown];
        if (tree.is_indirect && shown == id &&
            selection->shown[stacks[id].parent] != stacks[id].parent)
            tree.is_indirect[nodes[id]] = true;
    }
    tree.groups = (zp_groups){nodes, tree.nodes.count};
    zp_index_free(&children.others);
    free(children.first);
    return tree;
}

void zp_tree_free(zp_tree *tree) {
    free(tree->nodes.items);
    free(tree->is_indirect);
    free(tree->groups.of_stack);
}

void zp_tree_accumulate(const zp_tree *tree, int64_t *costs) {
    for (size_t node = tree->nodes.count - 1; node > 0; node--)
        costs[tree->nodes.items[node].parent] += costs[node];
}

/* The nodes in the order of a depth-first walk. Counting subtrees finds it without following
 * links, which would wait for memory at every node. */
typedef struct {
    uint32_t *nodes;
    uint32_t *ends; /* for each node, the position that follows its last descendant */
} tree_order;

static tree_order order_of(const zp_tree *tree) {
    size_t count = tree->nodes.count;
    const zp_node *nodes = tree->nodes.items;
    tree_order order = {zp_allocate(count, sizeof(uint32_t)), zp_allocate(count, sizeof(uint32_t))};
    /* Until a node is placed this counts its descendants; then it is where its next child goes. */
    uint32_t *next = order.ends;
    for (size_t node = count - 1; node > 0; node--) next[nodes[node].parent] += next[node] + 1;
    next[0] = 1;
    for (size_t node = 1; node < count; node++) {
        uint32_t position = next[nodes[node].parent];
        next[nodes[node].parent] += next[node] + 1;
        next[node] = position + 1;
        order.nodes[position] = node;
    }
    return order;
}

void zp_tree_walk(const zp_tree *tree, zp_tree_visitor *enter, zp_tree_visitor *leave,
                  void *context) {
    tree_order order = order_of(tree);
    for (size_t position = 1; position < tree->nodes.count; position++) {
        uint32_t node = order.nodes[position];
        enter(context, node);
        for (; node && order.ends[node] == position + 1; node = tree->nodes.items[node].parent)
            leave(context, node);
    }
    free(order.nodes);
    free(order.ends);
}

uint32_t *zp_tree_positions(const zp_tree *tree) {
    tree_order order = order_of(tree);
    uint32_t *positions = order.ends;
    for (size_t position = 0; position < tree->nodes.count; position++)
        positions[order.nodes[position]] = position;
    free(order.nodes);
    return positions;
}

int64_t *zp_tree_function_totals(const zp_tree *tree, const int64_t *accumulated) {
    const ecoprof *profile = tree->profile;
    uint32_t *functions = zp_allocate(profile->frames.count, sizeof *functions);
    for (size_t id = 0; id < profile->frames.count; id++)
        functions[id] = profile->frames.items[id].function;
    int64_t *totals = zp_tree_group_totals(tree, accumulated, functions, profile->functions.count);
    free(functions);
    return totals;
}

int64_t *zp_tree_group_totals(const zp_tree *tree, const int64_t *accumulated,
                              const uint32_t *group_of_frame, size_t group_count) {
    size_t count = tree->nodes.count;
    int64_t *totals = zp_allocate(group_count, sizeof *totals);
    uint32_t *counted_until = zp_allocate(group_count, sizeof *counted_until);
    tree_order order = order_of(tree);
    for (size_t position = 1; position < count; position++) {
        if (position + LOOKAHEAD < count) {
            uint32_t later = order.nodes[position + LOOKAHEAD];
            __builtin_prefetch(&tree->nodes.items[later]);
            __builtin_prefetch(&order.ends[later]);
            __builtin_prefetch(&accumulated[later]);
        }
        uint32_t node = order.nodes[position];
        uint32_t group = group_of_frame[tree->nodes.items[node].frame];
        if (position < counted_until[group]) continue;
        counted_until[group] = order.ends[node];
        totals[group] += accumulated[node];
    }
    free(order.nodes);
    free(order.ends);
    free(counted_until);
    return totals;
}
