/* The one-pass analyses agree with walking every stack by hand, on random recursive programs. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "analysis/calls/top_paths.h"
#include "analysis/calls/tree.h"
#include "analysis/costs/ranking.h"

enum { FUNCTIONS = 6, STACKS = 2000, SEEDS = 10 };

/* Function 1 is called "a", and so on. The odd ones are the user's. Stack n costs n. */
static ecoprof *random_program(unsigned seed, bool is_one_chain, size_t stack_count) {
    static const ecoprof_column columns[] = {{"stack", ECOPROF_STACK, NULL},
                                             {"route", ECOPROF_STRING, NULL},
                                             {"cpu_ns", ECOPROF_AMOUNT, NULL}};
    ecoprof *profile = ecoprof_create();
    for (uint32_t id = 1; id <= FUNCTIONS; id++) {
        ecoprof_string name = ecoprof_add_bytes(profile, &"?abcdef"[id], 1);
        ecoprof_add_function(profile, (ecoprof_function){.name = name, .flags = id % 2});
    }
    while (profile->stacks.count <= stack_count) {
        ecoprof_frame frame = {.function = 1 + rand_r(&seed) % FUNCTIONS};
        frame.line = rand_r(&seed) % 3;
        size_t count = profile->stacks.count;
        ecoprof_add_stack(profile, is_one_chain ? count - 1 : rand_r(&seed) % count,
                          ecoprof_add_frame(profile, frame));
    }
    ecoprof_table *samples = ecoprof_add_table(profile, "samples", columns, 3);
    for (int64_t id = 1; id <= (int64_t)stack_count; id++) {
        ecoprof_string route = ecoprof_add_string(profile, id <= 10 ? "/first" : "/later");
        ecoprof_add_row(samples, (int64_t[]){id, route, id});
    }
    return profile;
}

static bool passes_through(const ecoprof *profile, ecoprof_id stack, ecoprof_id function) {
    for (; stack; stack = profile->stacks.items[stack].parent)
        if (zp_stack_frame(profile, stack)->function == function) return true;
    return false;
}

static int64_t *inclusive_costs(const zp_selection *selection, zp_tree_detail detail) {
    zp_tree tree = zp_tree_build(selection, detail);
    int64_t *costs = zp_sum_by(selection, ZP_METRIC_TIME, &tree.groups);
    zp_tree_accumulate(&tree, costs);
    assert_int_equal(costs[0], zp_total(selection, ZP_METRIC_TIME));
    int64_t *totals = zp_tree_function_totals(&tree, costs);
    free(costs);
    zp_tree_free(&tree);
    return totals;
}

static void recursion_counts_once_under_filters(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        ecoprof *profile = random_program(seed, false, STACKS);
        zp_selection selection = zp_select(profile, (zp_filters){.focus = "b", .ignore = "f"});
        int64_t *totals = inclusive_costs(&selection, seed % 2);
        for (ecoprof_id function = 1; function <= FUNCTIONS; function++) {
            int64_t expected = 0;
            for (ecoprof_id id = 1; id <= STACKS; id++)
                if (passes_through(profile, id, function) && passes_through(profile, id, 2) &&
                    !passes_through(profile, id, 6))
                    expected += id;
            assert_int_equal(totals[function], expected);
        }
        free(totals);
        zp_selection_free(&selection);
        ecoprof_free(profile);
    }
}

static void mine_charges_the_innermost_user_frame(void **state) {
    (void)state;
    ecoprof *profile = random_program(1, false, STACKS);
    int64_t expected[FUNCTIONS + 1] = {0};
    for (ecoprof_id id = 1; id <= STACKS; id++) {
        ecoprof_id at = id;
        while (profile->stacks.items[at].parent && zp_stack_frame(profile, at)->function % 2 == 0)
            at = profile->stacks.items[at].parent;
        expected[zp_stack_frame(profile, at)->function] += id;
    }
    zp_selection selection = zp_select(profile, (zp_filters){.mine = true});
    zp_groups functions = zp_group_by_function(&selection);
    int64_t *sums = zp_sum_by(&selection, ZP_METRIC_CPU, &functions);
    assert_memory_equal(sums, expected, sizeof expected);
    assert_null(zp_sum_by(&selection, ZP_METRIC_ALLOCS, &functions));
    free(sums);
    free(functions.of_stack);
    zp_selection_free(&selection);
    ecoprof_free(profile);
}

static void the_deepest_stack_can_be_walked(void **state) {
    (void)state;
    ecoprof *profile = random_program(1, true, ECOPROF_MAX_STACK_DEPTH);
    zp_selection selection = zp_select(profile, (zp_filters){.route = "first"});
    int64_t *totals = inclusive_costs(&selection, ZP_TREE_BY_FUNCTION);
    assert_int_equal(totals[zp_stack_frame(profile, 1)->function], 55);
    free(totals);
    zp_selection_free(&selection);
    ecoprof_free(profile);
}

static void a_short_ranking_is_the_start_of_the_whole(void **state) {
    (void)state;
    unsigned seed = 1;
    int64_t scores[STACKS];
    size_t positive = 0;
    for (size_t i = 0; i < STACKS; i++) {
        scores[i] = rand_r(&seed) % 100 - 10;
        positive += scores[i] > 0;
    }
    zp_ranking whole = zp_rank(scores, STACKS, ZP_ALL_ROWS);
    assert_int_equal(whole.count, positive);
    for (size_t i = 1; i < whole.count; i++)
        assert_true(scores[whole.ids[i - 1]] >= scores[whole.ids[i]]);
    for (size_t limit = 0; limit < 100; limit++) {
        zp_ranking top = zp_rank(scores, STACKS, limit);
        assert_int_equal(top.count, limit);
        assert_memory_equal(top.ids, whole.ids, limit * sizeof *top.ids);
        free(top.ids);
    }
    free(whole.ids);
}

enum { TOP_PATHS = 5 };

static void costliest_paths(const zp_selection *selection, zp_tree_detail detail,
                            int64_t costs[TOP_PATHS]) {
    zp_tree tree = zp_tree_build(selection, detail);
    int64_t *sums = zp_sum_by(selection, ZP_METRIC_TIME, &tree.groups);
    zp_ranking top = zp_rank(sums, tree.nodes.count, TOP_PATHS);
    assert_int_equal(top.count, TOP_PATHS);
    for (size_t i = 0; i < TOP_PATHS; i++) costs[i] = sums[top.ids[i]];
    free(top.ids);
    free(sums);
    zp_tree_free(&tree);
}

static void the_shortcuts_agree_with_the_whole_tree(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        ecoprof *profile = random_program(seed, false, STACKS);
        zp_selection whole = zp_select(profile, (zp_filters){.mine = seed % 3, .ignore = "f"});
        zp_selection narrowed = zp_top_paths_select(
            &whole, seed % 2, (zp_metric[]){ZP_METRIC_TIME, ZP_METRIC_COUNT}, TOP_PATHS);
        int64_t expected[TOP_PATHS], found[TOP_PATHS];
        costliest_paths(&whole, seed % 2, expected);
        costliest_paths(&narrowed, seed % 2, found);
        assert_memory_equal(found, expected, sizeof found);

        int64_t *all = inclusive_costs(&whole, ZP_TREE_BY_FUNCTION);
        zp_ranking top = zp_rank(all, FUNCTIONS + 1, 3);
        int64_t *few = zp_totals_of_few(&whole, ZP_METRIC_TIME, top);
        assert_int_equal(top.count, 3);
        for (size_t i = 0; i < top.count; i++) assert_int_equal(few[top.ids[i]], all[top.ids[i]]);
        free(few);
        free(top.ids);
        free(all);
        zp_top_paths_free(&narrowed);
        zp_selection_free(&whole);
        ecoprof_free(profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_counts_once_under_filters),
        cmocka_unit_test(mine_charges_the_innermost_user_frame),
        cmocka_unit_test(the_deepest_stack_can_be_walked),
        cmocka_unit_test(a_short_ranking_is_the_start_of_the_whole),
        cmocka_unit_test(the_shortcuts_agree_with_the_whole_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
