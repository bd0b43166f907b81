/* Nodes, and the edges that lead to them. A node's own `children` are only a cache, so every edge
 * is also in one hash table, under its node and the key of its target. */
#include "features/calls/tree.h"

#include "base/memory.h"
#include "core/record/recording.h"
#include "features/calls/functions.h"
#include "features/calls/parking.h"

#include <stdatomic.h>

#define NODE_LIMIT (1u << 20)
/* The last part is kept for [truncated], where each function still has its exact count. */
#define PATH_NODE_LIMIT (NODE_LIMIT - NODE_LIMIT / 8)
#define EDGE_LIMIT (2 * NODE_LIMIT)
#define BUCKET_BITS 16

/* Recursion is kept whole up to this depth, and while the thread has this few paths. */
#define WHOLE_RECURSION_DEPTH 128
#define WHOLE_RECURSION_NODES 16384
#define DEPTH_LIMIT 1024

typedef struct {
    uint64_t key;
    uint32_t from, to, next;
} edge;

static struct {
    _Atomic uint32_t buckets[1 << BUCKET_BITS];
    _Atomic uint32_t count;
    edge all[EDGE_LIMIT];
} * edges;

zp_call_node *zp_call_nodes;
zp_call_place *zp_call_places;
static _Atomic uint32_t node_count = ZP_PATH_FIRST_FRAME;
static _Atomic uint64_t tree_count;

bool zp_call_trees_start(void) {
    edges = zp_memory_map(sizeof *edges, ZP_WIPED_ON_FORK);
    zp_call_nodes = zp_memory_map(NODE_LIMIT * sizeof *zp_call_nodes, ZP_WIPED_ON_FORK);
    zp_call_places = zp_memory_map(NODE_LIMIT * sizeof *zp_call_places, ZP_KEPT_ON_FORK);
    return edges && zp_call_nodes && zp_call_places && zp_call_functions_start() &&
           zp_call_parking_start(NODE_LIMIT);
}

uint32_t zp_call_node_count(void) {
    return node_count;
}

uint32_t zp_call_node_number(const zp_call_node *node) {
    uintptr_t number = ((uintptr_t)node - (uintptr_t)zp_call_nodes) / sizeof *node;
    return number < node_count ? (uint32_t)number : 0;
}

/* Returns the value that `*count` had, or `limit` if it has reached that. */
static uint32_t take_next(_Atomic uint32_t *count, uint32_t limit) {
    uint32_t seen = *count;
    while (seen < limit && !atomic_compare_exchange_weak(count, &seen, seen + 1)) continue;
    return seen < limit ? seen : limit;
}

static _Atomic uint32_t *bucket_of(uint32_t from, uint64_t key) {
    return &edges->buckets[zp_mix(from, key) >> (64 - BUCKET_BITS)];
}

static zp_call_node *follow_edge(const zp_call_node *node, uint64_t key) {
    uint32_t from = zp_call_node_number(node);
    for (uint32_t link = *bucket_of(from, key); link; link = edges->all[link - 1].next) {
        const edge *found = &edges->all[link - 1];
        if (found->key == key && found->from == from) return &zp_call_nodes[found->to];
    }
    return NULL;
}

/* `limit` leaves room for the edges of the nodes that may still come. */
static bool add_edge(const zp_call_node *node, uint64_t key, const zp_call_node *target,
                     uint32_t limit) {
    uint32_t index = take_next(&edges->count, limit);
    if (index == limit) return false;
    edge *added = &edges->all[index];
    *added = (edge){key, zp_call_node_number(node), zp_call_node_number(target), 0};
    _Atomic uint32_t *bucket = bucket_of(added->from, key);
    added->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &added->next, index + 1)) continue;
    return true;
}

static bool add_shortcut(const zp_call_node *node, uint64_t key, const zp_call_node *target) {
    return add_edge(node, key, target, EDGE_LIMIT - (NODE_LIMIT - node_count));
}

zp_call_node *zp_call_find_child(const zp_call_tree *tree, const zp_call_node *parent,
                                 uint64_t id) {
    return follow_edge(parent, id ^ tree->salt);
}

zp_call_node *zp_call_find_twin(const zp_call_tree *tree, zp_call_node *node) {
    if (node->clock == tree->clock) return node;
    uint32_t number = zp_call_node_number(node);
    const zp_call_place *place = &zp_call_places[number];
    if (place->function) return follow_edge(node, tree->salt);
    /* The first thread runs constructors before it gets to main. */
    if (!number) return tree->thread == 0 ? tree->program : tree->root;
    return place->root == ZP_PATH_ROOT      ? tree->root
           : place->root == ZP_PATH_PROGRAM ? tree->program
                                            : tree->truncated;
}

static bool add_page(zp_call_tree *tree) {
    zp_call_page_record *page = zp_record_new(sizeof *page);
    if (!page) return false;
    page->thread = tree->thread;
    page->address = (uintptr_t)page;
    zp_record_publish(ZP_LIST_CALL_PAGES, &page->record);
    tree->page = page;
    tree->page_used = 0;
    return true;
}

static zp_call_node *add_root(zp_call_tree *tree, uint16_t kind) {
    uint32_t number = take_next(&node_count, NODE_LIMIT);
    if (number == NODE_LIMIT) return NULL;
    zp_call_places[number] = (zp_call_place){.root = kind};
    zp_call_nodes[number] = (zp_call_node){
        .counters = &tree->page->outside, .frame = UINTPTR_MAX, .clock = &tree->page->clock};
    return &zp_call_nodes[number];
}

bool zp_call_tree_plant(zp_call_tree *tree, uint32_t thread) {
    *tree = (zp_call_tree){.salt = zp_mix(0, ++tree_count), .thread = thread};
    if (node_count == NODE_LIMIT || !add_page(tree)) return false;
    tree->root = add_root(tree, ZP_PATH_ROOT);
    tree->program = add_root(tree, ZP_PATH_PROGRAM);
    tree->truncated = add_root(tree, ZP_PATH_TRUNCATED);
    if (tree->truncated) tree->clock = &tree->page->clock;
    return tree->clock != NULL;
}

static zp_call_node *add_node(zp_call_tree *tree, zp_call_node *parent, uint32_t function,
                              uint32_t limit) {
    if (node_count >= limit || !zp_call_function_record_once(function)) return NULL;
    if (tree->page_used == ZP_CALL_PAGE_ENTRIES && !add_page(tree)) return NULL;
    uint32_t number = take_next(&node_count, limit);
    if (number == limit) return NULL;
    uint32_t parent_number = zp_call_node_number(parent);
    const zp_call_place *above = &zp_call_places[parent_number];
    zp_call_places[number] =
        (zp_call_place){parent_number, function, above->depth + 1, above->root};

    zp_call_entry *entry = &tree->page->entries[tree->page_used++];
    entry->number = number;
    entry->parent = above->function ? parent_number : above->root;
    entry->function = function;

    zp_call_node *node = &zp_call_nodes[number];
    node->key = zp_call_function_at(function)->id ^ tree->salt;
    node->counters = &entry->counters;
    node->frame = UINTPTR_MAX;
    node->clock = tree->clock;
    /* A distance of 0 would lead a function that calls itself back to this node. */
    for (size_t slot = 0; slot < ZP_CALL_SLOTS; slot++)
        node->children[slot] = (int32_t)((char *)zp_call_nodes - (char *)node);
    zp_call_parking_admit(node);
    tree->node_count++;
    add_edge(parent, node->key, node, EDGE_LIMIT);
    return node;
}

static zp_call_node *fold_recursion(const zp_call_tree *tree, uint32_t parent, uint32_t function) {
    if (zp_call_places[parent].depth < WHOLE_RECURSION_DEPTH &&
        tree->node_count < WHOLE_RECURSION_NODES && node_count < PATH_NODE_LIMIT / 2)
        return NULL;
    for (; zp_call_places[parent].function; parent = zp_call_places[parent].parent) {
        if (zp_call_places[parent].function != function) continue;
        zp_count_loss(ZP_LOSS_CALLS_FOLDED);
        return &zp_call_nodes[parent];
    }
    return NULL;
}

static zp_call_node *child_of_root(zp_call_tree *tree, zp_call_node *root, uint32_t function) {
    zp_call_node *child = zp_call_find_child(tree, root, zp_call_function_at(function)->id);
    return child ? child : add_node(tree, root, function, NODE_LIMIT);
}

zp_call_node *zp_call_add_child(zp_call_tree *tree, zp_call_node *parent, uint32_t function) {
    const zp_call_function *described = zp_call_function_at(function);
    zp_call_node *child = zp_call_find_child(tree, parent, described->id);
    if (child) return child;

    uint32_t number = zp_call_node_number(parent);
    const zp_call_place *above = &zp_call_places[number];
    if (parent == tree->program && described->flags & ZP_CALL_FUNCTION_MAIN)
        child = child_of_root(tree, tree->root, function);
    else
        child = fold_recursion(tree, number, function);
    if (!child && above->depth < DEPTH_LIMIT && above->root != ZP_PATH_TRUNCATED) {
        child = add_node(tree, parent, function, PATH_NODE_LIMIT);
        if (child) return child;
    }
    if (!child) child = child_of_root(tree, tree->truncated, function);
    if (child) add_shortcut(parent, child->key, child);
    return child;
}

zp_call_node *zp_call_add_twin(zp_call_tree *tree, zp_call_node *node) {
    /* Each round adds the twin of the outermost node that has none. */
    for (;;) {
        uint32_t missing = 0, above = zp_call_node_number(node);
        zp_call_node *twin;
        while (!(twin = zp_call_find_twin(tree, &zp_call_nodes[above]))) {
            missing = above;
            above = zp_call_places[above].parent;
        }
        if (!missing) return twin;
        twin = zp_call_add_child(tree, twin, zp_call_places[missing].function);
        if (!twin || !add_shortcut(&zp_call_nodes[missing], tree->salt, twin))
            return tree->truncated;
    }
}
