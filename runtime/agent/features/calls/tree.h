/* The call trees. All threads take their nodes from one array, and a node has three parts:
 *
 *   zp_call_node    what the probes read        private; a fork wipes it
 *   zp_call_place   its parent and function     private; a fork keeps it
 *   zp_call_entry   its counters                in the recording
 *
 * Frames hold on to nodes, so a thread may meet one that is not its own: in a fiber that came from
 * another thread, or after a fork. It then takes the node with the same path in its own tree.
 *
 * Finding is free of locks and calls nothing in libc. Adding needs signals blocked. */
#ifndef ZP_AGENT_CALL_TREE_H
#define ZP_AGENT_CALL_TREE_H

#include "abi/calls.h"
#include "base/system.h"

typedef struct {
    uint32_t parent;   /* a node's number */
    uint32_t function; /* 0 for a root */
    uint16_t depth;    /* 0 for a root */
    uint16_t root;     /* ZP_PATH_ROOT, ZP_PATH_PROGRAM or ZP_PATH_TRUNCATED */
} zp_call_place;

typedef struct {
    uint64_t salt;
    zp_call_clock *clock; /* NULL until the tree is planted */
    uint32_t thread;      /* an index of the thread table */
    uint32_t node_count;
    zp_call_page_record *page;
    uint32_t page_used;
    zp_call_node *root, *program, *truncated;
} zp_call_tree;

/* Node 0 belongs to no tree. It is where a thread starts, and all that it finds without memory. */
ZP_INTERNAL zp_call_node *zp_call_nodes;
ZP_INTERNAL zp_call_place *zp_call_places;

bool zp_call_trees_start(void);

/* Gives `tree` new roots, for the entry `thread` of the thread table. */
bool zp_call_tree_plant(zp_call_tree *tree, uint32_t thread);

/* Every node's number is below this. */
uint32_t zp_call_node_count(void);

/* Returns 0 for a pointer to anything but a node. */
uint32_t zp_call_node_number(const zp_call_node *node);

/* Each finds what the matching function below has added, or returns NULL. */
zp_call_node *zp_call_find_child(const zp_call_tree *tree, const zp_call_node *parent, uint64_t id);
zp_call_node *zp_call_find_twin(const zp_call_tree *tree, zp_call_node *node);

/* The node for a call of `function` from `parent`, which is the tree's own. Deep in a recursion
 * that is the earlier node of the same function, and in a full tree one under [truncated]. Returns
 * NULL if there is not even room for that. */
zp_call_node *zp_call_add_child(zp_call_tree *tree, zp_call_node *parent, uint32_t function);

/* The tree's own node with the same path as `node`. */
zp_call_node *zp_call_add_twin(zp_call_tree *tree, zp_call_node *node);

#endif
