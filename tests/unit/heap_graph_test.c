/* Leaks, dominators and the walk of ecoprof.h agree with their definitions, on random graphs that
 * have been through the file. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "heap/graph.h"

enum { SEEDS = 300, MOST_NODES = 128, VARIABLES = 2, BLOCK_SPACING = 256 };

static zp_graph *start_graph(ecoprof *profile) {
    ecoprof_snapshot *snapshot = zp_snapshot_add(profile);
    snapshot->uid = 1;
    zp_graph *graph = snapshot->graph;
    ZP_PUSH(&graph->origins, (zp_heap_origin){.kind = ECOPROF_NODE_BLOCK});
    ZP_PUSH(&graph->origins, (zp_heap_origin){.kind = ECOPROF_NODE_GLOBAL});
    ZP_PUSH(&graph->labels, (zp_heap_label){.field = ecoprof_add_string(profile, "next")});
    return graph;
}

/* The node has the edges that were pushed since the last. With no size it is a variable. */
static void add_node(zp_graph *graph, uint64_t size_bytes) {
    uint64_t address = (graph->nodes.count + 1) * BLOCK_SPACING;
    ZP_PUSH(&graph->nodes, (zp_heap_node){address, size_bytes, !size_bytes, 0, graph->edges.count});
}

static ecoprof *through_the_file(ecoprof *profile, ecoprof_error *error) {
    size_t size;
    void *bytes = ecoprof_encode(profile, &size);
    ecoprof *copy = ecoprof_decode(bytes, size, "the graph", error);
    free(bytes);
    ecoprof_free(profile);
    return copy;
}

/* Half of the seeds link only neighbours, which makes deep trees. */
static ecoprof *random_profile(unsigned seed) {
    ecoprof *profile = ecoprof_create();
    zp_graph *graph = start_graph(profile);
    int blocks = 1 + (int)(seed * 7 % (MOST_NODES - VARIABLES - 2));
    int most_edges = 2 + (int)seed % 5, reach = seed % 2 ? blocks : 6;
    for (int id = 0; id < blocks + VARIABLES; id++) {
        for (int edges = rand_r(&seed) % most_edges + (id >= blocks); edges > 0; edges--)
            ZP_PUSH(&graph->edges,
                    (zp_heap_edge){(id + 2 * blocks - 2 + rand_r(&seed) % reach) % blocks, 0});
        add_node(graph, id < blocks ? 1 + rand_r(&seed) % 100 : 0);
    }
    zp_graph_close(profile, graph);
    return profile;
}

/* Marks what `start` leads to without passing `removed`. */
static void reach_from(const ecoprof_heap *heap, ecoprof_node_id start, ecoprof_node_id removed,
                       bool *is_reached) {
    ecoprof_node_id pending[MOST_NODES] = {start};
    is_reached[start] = start != removed;
    for (size_t count = is_reached[start]; count > 0;) {
        ecoprof_node_id id = pending[--count];
        ecoprof_edge edge;
        for (size_t i = 0; ecoprof_heap_child(heap, id, i, &edge); i++) {
            if (edge.is_weak || edge.to == removed || is_reached[edge.to]) continue;
            is_reached[edge.to] = true;
            pending[count++] = edge.to;
        }
    }
}

static ecoprof_node node_of(const ecoprof_heap *heap, ecoprof_node_id id) {
    ecoprof_node node;
    assert_true(ecoprof_heap_node(heap, id, &node));
    return node;
}

/* A node dominates exactly those that cannot be reached without it. */
static void check_dominators(const ecoprof_heap *heap) {
    size_t count = ecoprof_heap_node_count(heap);
    for (ecoprof_node_id id = 0; id < count; id++) {
        bool is_reached[MOST_NODES] = {0};
        reach_from(heap, ecoprof_heap_root(heap), id, is_reached);
        uint64_t lost_bytes = 0;
        for (ecoprof_node_id other = 0; other < count; other++) {
            ecoprof_node_id above = other;
            while (above != id && above != ECOPROF_NO_NODE) above = node_of(heap, above).dominator;
            assert_int_equal(above == id, !is_reached[other]);
            if (!is_reached[other]) lost_bytes += node_of(heap, other).size_bytes;
        }
        assert_int_equal(node_of(heap, id).retained_bytes, lost_bytes);
    }
}

/* No variable leads to a leak, and no direct leak to another. */
static void check_leaks(const ecoprof_heap *heap) {
    ecoprof_node_id blocks = ecoprof_heap_root(heap) - 1 - VARIABLES;
    bool is_held[MOST_NODES] = {0};
    for (ecoprof_node_id id = blocks; id < blocks + VARIABLES; id++)
        reach_from(heap, id, ECOPROF_NO_NODE, is_held);
    for (ecoprof_node_id id = 0; id < blocks; id++) {
        assert_int_equal(node_of(heap, id).state == ECOPROF_REACHABLE, is_held[id]);
        if (node_of(heap, id).state != ECOPROF_LEAKED) continue;
        bool is_reached[MOST_NODES] = {0};
        reach_from(heap, id, ECOPROF_NO_NODE, is_reached);
        for (ecoprof_node_id other = 0; other < blocks; other++)
            if (is_reached[other] && other != id)
                assert_int_equal(node_of(heap, other).state, ECOPROF_LEAKED_INDIRECTLY);
    }
}

static void check_retainers(ecoprof_heap *heap) {
    int balance[MOST_NODES][MOST_NODES] = {0};
    ecoprof_edge edge;
    for (ecoprof_node_id id = 0; id < ecoprof_heap_node_count(heap); id++) {
        for (size_t i = 0; ecoprof_heap_child(heap, id, i, &edge); i++) balance[id][edge.to]++;
        for (size_t i = 0; ecoprof_heap_retainer(heap, id, i, &edge); i++) balance[edge.from][id]--;
    }
    static const int none[MOST_NODES][MOST_NODES];
    assert_memory_equal(balance, none, sizeof none);
}

static void random_graphs_agree_with_the_definitions(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        ecoprof_error error;
        ecoprof *profile = through_the_file(random_profile(seed), &error);
        assert_non_null(profile);
        ecoprof_heap *heap = ecoprof_heap_open(profile, 0, &error);
        check_dominators(heap);
        check_leaks(heap);
        check_retainers(heap);
        ecoprof_heap_close(heap);
        ecoprof_free(profile);
    }
}

static void wrong_ids_and_indexes_are_errors(void **state) {
    (void)state;
    ecoprof_error error;
    ecoprof *profile = random_profile(3);
    assert_null(ecoprof_heap_open(profile, 1, &error));
    ecoprof_heap *heap = ecoprof_heap_open(profile, 0, &error);
    ecoprof_node_id past = ecoprof_heap_node_count(heap), root = ecoprof_heap_root(heap);
    ecoprof_node node = node_of(heap, 4);
    ecoprof_edge edge;
    assert_int_equal(ecoprof_heap_find(heap, node.address + node.size_bytes - 1), 4);
    assert_int_equal(ecoprof_heap_find(heap, node.address + node.size_bytes), ECOPROF_NO_NODE);
    assert_int_equal(ecoprof_heap_find(heap, 0), ECOPROF_NO_NODE);
    assert_false(ecoprof_heap_node(heap, past, &node));
    assert_false(ecoprof_heap_node(heap, node_of(heap, root).dominator, &node));
    assert_false(ecoprof_heap_child(heap, past, 0, &edge));
    assert_false(ecoprof_heap_child(heap, root, SIZE_MAX, &edge));
    assert_false(ecoprof_heap_retainer(heap, root, 0, &edge));
    assert_false(ecoprof_heap_retainer(heap, ECOPROF_NO_NODE, 0, &edge));
    ecoprof_heap_close(heap);
    ecoprof_free(profile);
}

static void a_graph_with_a_wrong_id_is_refused(void **state) {
    (void)state;
    for (int damage = 0; damage < 5; damage++) {
        ecoprof *profile = random_profile(3);
        zp_graph *graph = profile->snapshots.items[0].graph;
        if (damage == 0) graph->edges.items[0].to = graph->nodes.count;
        if (damage == 1) graph->edges.items[0].label = graph->labels.count;
        if (damage == 2) graph->nodes.items[0].origin = graph->origins.count;
        if (damage == 3) graph->origins.items[0].stack = 1;
        if (damage == 4) graph->edges.count--;
        ecoprof_error error;
        assert_null(through_the_file(profile, &error));
        assert_int_equal(error.status, ECOPROF_DAMAGED);
    }
}

/* The end of a long list points to many blocks that its start points to as well. Walking up the
 * list a step at a time for each of them would not end in any reasonable time. */
static void a_comb_takes_no_quadratic_time(void **state) {
    (void)state;
    enum { LENGTH = 400000 };
    ecoprof *profile = ecoprof_create();
    zp_graph *graph = start_graph(profile);
    for (uint32_t id = 0; id < 2 * LENGTH; id++) {
        if (id + 1 < LENGTH) ZP_PUSH(&graph->edges, (zp_heap_edge){id + 1, 0});
        for (uint32_t tooth = 0; (id == 0 || id + 1 == LENGTH) && tooth < LENGTH; tooth++)
            ZP_PUSH(&graph->edges, (zp_heap_edge){LENGTH + tooth, 0});
        add_node(graph, 1);
    }
    ZP_PUSH(&graph->edges, (zp_heap_edge){0, 0});
    add_node(graph, 0);
    zp_graph_close(profile, graph);
    ecoprof_error error;
    ecoprof_heap *heap = ecoprof_heap_open(profile, 0, &error);
    assert_int_equal(node_of(heap, 1).retained_bytes, LENGTH - 1);
    assert_int_equal(node_of(heap, 2 * LENGTH - 1).dominator, 0);
    ecoprof_heap_close(heap);
    ecoprof_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_agree_with_the_definitions),
        cmocka_unit_test(wrong_ids_and_indexes_are_errors),
        cmocka_unit_test(a_graph_with_a_wrong_id_is_refused),
        cmocka_unit_test(a_comb_takes_no_quadratic_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
