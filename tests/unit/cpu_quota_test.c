/* The CPU quota of control groups, read from folders that are laid out like the kernel's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "containers/array.h"
#include "writer/process/cpu_quota.h"

/* Parents come first. A folder has no text. */
static const char *const tree[][2] = {
    {"jobs"},
    {"jobs/cpu.max", "150000 100000\n"},
    {"jobs/free"},
    {"jobs/free/cpu.max", "max 100000\n"},
    {"jobs/tight"},
    {"jobs/tight/cpu.max", "25000 50000\n"},
    {"cpu"},
    {"cpu/cpu.cfs_quota_us", "300000\n"},
    {"cpu/cpu.cfs_period_us", "100000\n"},
    {"cpu/free"},
    {"cpu/free/cpu.cfs_quota_us", "-1\n"},
    {"cpu/free/cpu.cfs_period_us", "100000\n"},
    {"groups", ""},
};
static char folder[] = "/tmp/zprof-quota-XXXXXX";

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int make_tree(void **state) {
    (void)state;
    if (!mkdtemp(folder) || chdir(folder) != 0) return -1;
    for (size_t i = 0; i < ZP_COUNT_OF(tree); i++) {
        if (tree[i][1])
            write_file(tree[i][0], tree[i][1]);
        else
            mkdir(tree[i][0], 0700);
    }
    return 0;
}

static int remove_tree(void **state) {
    (void)state;
    for (size_t i = ZP_COUNT_OF(tree); i-- > 0;) remove(tree[i][0]);
    return rmdir(folder);
}

static int64_t quota_of(const char *groups) {
    write_file("groups", groups);
    return zp_cpu_quota_millicores("groups", folder);
}

static void the_tightest_of_a_group_and_its_parents_holds(void **state) {
    (void)state;
    assert_int_equal(quota_of("0::/jobs/tight\n"), 500);
    assert_int_equal(quota_of("0::/jobs/free\n"), 1500);
    assert_int_equal(quota_of("0::/\n"), 0);
}

static void version_1_goes_by_the_cpu_controller(void **state) {
    (void)state;
    assert_int_equal(quota_of("3:cpuset:/\n2:cpu,cpuacct:/free\n0::/\n"), 3000);
    assert_int_equal(quota_of("2:cpuacct,cpu:/docker/seen-as-the-root\n"), 3000);
    assert_int_equal(quota_of("3:cpuset:/\n"), 0);
}

static void what_cannot_be_read_is_no_quota(void **state) {
    (void)state;
    assert_int_equal(quota_of("\nnonsense\n1:cpu\n"), 0);
    assert_int_equal(zp_cpu_quota_millicores("missing", folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_of_a_group_and_its_parents_holds),
        cmocka_unit_test(version_1_goes_by_the_cpu_controller),
        cmocka_unit_test(what_cannot_be_read_is_no_quota),
    };
    return cmocka_run_group_tests(tests, make_tree, remove_tree);
}
