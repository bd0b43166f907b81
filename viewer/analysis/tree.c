/* Building and walking the call tree, each in one pass. */
#include "analysis/tree.h"

#include <stdlib.h>

#include "containers/map.h"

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

typedef struct {
    const zp_tree *tree;
    zp_node node;
} node_key;

static bool is_node(const void *wanted, uint32_t id) {
    const node_key *key = wanted;
    zp_node node = key->tree->nodes.items[id];
    return node.parent == key->node.parent && node.frame == key->node.frame;
}

/* Most nodes have one child, so the first is kept beside its parent and only others are hashed. */
typedef struct {
    uint32_t *first;
    zp_index others;
} child_finder;

static uint32_t intern_node(zp_tree *tree, child_finder *children, zp_node node) {
    uint32_t *first = &children->first[node.parent];
    if (!*first) {
        *first = tree->nodes.count;
    } else {
        if (tree->nodes.items[*first].frame == node.frame) return *first;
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
    ecoprof_id *alike = zp_frames_alike(profile, detail);
    uint32_t *nodes = zp_allocate(profile->stacks.count, sizeof *nodes);
    child_finder children = {.first = zp_allocate(profile->stacks.count, sizeof(uint32_t))};
    zp_tree tree = {.profile = profile, .detail = detail};
    ZP_PUSH(&tree.nodes, (zp_node){0});
    for (ecoprof_id id = 1; id < profile->stacks.count; id++) {
        ecoprof_stack stack = profile->stacks.items[id];
        nodes[id] = nodes[stack.parent];
        if (selection->shown[id] == id)
            nodes[id] = intern_node(&tree, &children, (zp_node){nodes[id], alike[stack.frame]});
    }
    tree.groups = (zp_groups){nodes, tree.nodes.count};
    zp_index_free(&children.others);
    free(children.first);
    free(alike);
    return tree;
}

void zp_tree_free(zp_tree *tree) {
    free(tree->nodes.items);
    free(tree->groups.of_stack);
}

void zp_tree_accumulate(const zp_tree *tree, int64_t *costs) {
    for (size_t node = tree->nodes.count - 1; node > 0; node--)
        costs[tree->nodes.items[node].parent] += costs[node];
}

void zp_tree_walk(const zp_tree *tree, zp_tree_visitor *enter, zp_tree_visitor *leave,
                  void *context) {
    struct {
        uint32_t child, sibling;
    } *links = zp_allocate(tree->nodes.count, sizeof *links);
    for (size_t node = tree->nodes.count - 1; node > 0; node--) {
        uint32_t parent = tree->nodes.items[node].parent;
        links[node].sibling = links[parent].child;
        links[parent].child = node;
    }
    for (uint32_t node = 0;;) {
        uint32_t child = links[node].child;
        if (child) {
            links[node].child = links[child].sibling;
            enter(context, child);
            node = child;
            continue;
        }
        if (node == 0) break;
        leave(context, node);
        node = tree->nodes.items[node].parent;
    }
    free(links);
}

typedef struct {
    const zp_tree *tree;
    const int64_t *accumulated;
    uint32_t *times_on_path;
    int64_t *totals;
} totalling;

static void enter_function(void *context, uint32_t node) {
    totalling *state = context;
    ecoprof_id function = zp_node_frame(state->tree, node)->function;
    if (state->times_on_path[function]++ == 0) state->totals[function] += state->accumulated[node];
}

static void leave_function(void *context, uint32_t node) {
    totalling *state = context;
    state->times_on_path[zp_node_frame(state->tree, node)->function]--;
}

int64_t *zp_tree_function_totals(const zp_tree *tree, const int64_t *accumulated) {
    size_t count = tree->profile->functions.count;
    totalling state = {tree, accumulated, zp_allocate(count, sizeof(uint32_t)),
                       zp_allocate(count, sizeof(int64_t))};
    zp_tree_walk(tree, enter_function, leave_function, &state);
    free(state.times_on_path);
    return state.totals;
}
