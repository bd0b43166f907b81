/* From a recording's counters to a profile's rows. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "abi/allocators.h"
#include "made_recording.h"
#include "zprof_writer.h"

#define MS INT64_C(1000000)
#define FUNCTION(name)                                                                             \
    static __attribute__((noinline)) void name(void) {                                             \
        __asm__ volatile("# " #name);                                                              \
    }

FUNCTION(outer)
FUNCTION(inner)
FUNCTION(call_init)

static ecoprof *profile;

/* Whatever the recording held, the profile must be one that the reader accepts. */
static void convert(zp_made_recording *made) {
    ecoprof_error error;
    ecoprof *fresh = zp_recording_read(zp_made_save(made), NULL, &error);
    assert_non_null(fresh);
    size_t size;
    void *bytes = ecoprof_encode(fresh, &size);
    ecoprof_free(profile);
    profile = ecoprof_decode(bytes, size, "test", &error);
    assert_non_null(profile);
    ecoprof_free(fresh);
    free(bytes);
}

static bool is_stack(ecoprof_id stack, const char *folded) {
    for (const char *end = folded + strlen(folded); stack;) {
        const ecoprof_frame *frame = &profile->frames.items[profile->stacks.items[stack].frame];
        const char *name = ecoprof_text(profile, profile->functions.items[frame->function].name);
        if ((size_t)(end - folded) < strlen(name)) return false;
        end -= strlen(name);
        if (strncmp(end, name, strlen(name)) != 0) return false;
        stack = profile->stacks.items[stack].parent;
        if (end == folded || *--end != ';') return !stack && end == folded;
    }
    return false;
}

/* The sum of a column over the rows of one stack, or over all rows for NULL. */
static int64_t sum(const char *table_name, const char *column, const char *folded) {
    const ecoprof_table *table = ecoprof_find_table(profile, table_name);
    const int64_t *stacks = ecoprof_find_column(table, "stack", ECOPROF_STACK);
    const int64_t *values = ecoprof_find_column(table, column, ECOPROF_AMOUNT);
    int64_t total = 0;
    for (size_t i = 0; i < table->row_count; i++)
        if (!folded || is_stack((ecoprof_id)stacks[i], folded)) total += values[i];
    return total;
}

static bool warns(const char *text) {
    for (size_t i = 1; i < profile->warnings.count; i++)
        if (strstr(ecoprof_text(profile, profile->warnings.items[i].text), text)) return true;
    return false;
}

static void sample(zp_made_recording *made, zp_path_id path, int direct_ms, int kernel_ms) {
    zp_made_cell(made, ZP_CELL_SAMPLE, path, 0)->sample =
        (zp_sample_counters){1, direct_ms * MS, kernel_ms * MS, 0};
}

static void expect_times(zp_made_recording *made, int cpu_ms, int outer_ms, int inner_ms,
                         int unsampled_ms) {
    made->file.threads[0].cpu_ns = cpu_ms * MS;
    convert(made);
    assert_int_equal(sum("samples", "cpu_ns", "outer"), outer_ms * MS);
    assert_int_equal(sum("samples", "cpu_ns", "outer;inner"), inner_ms * MS);
    assert_int_equal(sum("samples", "cpu_ns", "[unsampled]"), unsampled_ms * MS);
    assert_int_equal(profile->run.cpu_ns, cpu_ms * MS);
    assert_int_equal(warns("[unsampled]"), unsampled_ms > 0);
}

static void a_threads_time_is_shared_out(void **state) {
    zp_made_recording *made = *state;
    zp_path_id user = zp_made_path(made, ZP_PATH_ROOT, outer);
    sample(made, user, 132, 0);
    sample(made, zp_made_path(made, user, inner), 0, 40);
    expect_times(made, 66, 66, 0, 0);      /* samples cannot exceed the clock */
    expect_times(made, 182, 132, 50, 0);   /* the rest goes to the system calls */
    expect_times(made, 250, 165, 85, 0);   /* up to 68 ms, and then it is spread */
    expect_times(made, 900, 132, 68, 700); /* unless that would be a guess */
}

static void a_thread_without_samples_is_named_by_its_function(void **state) {
    zp_made_recording *made = *state;
    made->file.threads[1].function = zp_made_path(made, ZP_PATH_ROOT, outer);
    made->file.threads[1].cpu_ns = 700;
    convert(made);
    assert_int_equal(sum("samples", "cpu_ns", "outer;[unsampled]"), 700);
    assert_false(warns("[unsampled]"));
}

static void what_was_not_recorded_has_no_table(void **state) {
    zp_made_recording *made = *state;
    made->file.header.clock = ZP_CLOCK_NONE;
    made->file.header.flags = ZP_RECORDING_NO_HEAP;
    convert(made);
    assert_null(ecoprof_find_table(profile, "samples"));
    assert_null(ecoprof_find_table(profile, "heap"));
}

static void frees_on_another_thread_cancel_allocations(void **state) {
    zp_made_recording *made = *state;
    zp_path_id path = zp_made_path(made, ZP_PATH_ROOT, outer);
    zp_made_cell(made, ZP_CELL_HEAP, path, 0)->heap.allocated = (zp_tally){10, 1000};
    zp_cell *freeing = zp_made_cell(made, ZP_CELL_HEAP, path, 1);
    freeing->heap = (zp_heap_counters){.released = {7, 700}, .bytes_at_peak = -200};
    freeing->peak_epoch = made->file.header.peak_epoch;
    made->file.header.peak_bytes = 800;
    convert(made);
    assert_int_equal(sum("heap", "allocs", "outer;malloc"), 10);
    assert_int_equal(sum("heap", "frees", "outer;malloc"), 7);
    assert_int_equal(sum("heap", "live_bytes", "outer;malloc"), 300);
    assert_int_equal(sum("heap", "peak_bytes", "outer;malloc"), 800);
    assert_int_equal(*ecoprof_find_fact(profile, "peak_bytes"), 800);

    /* A copy of a running program may have a free without its allocation. */
    freeing->heap.released = (zp_tally){11, 1100};
    convert(made);
    assert_int_equal(sum("heap", "frees", NULL), 10);
    assert_int_equal(sum("heap", "live_bytes", NULL), 0);
}

static void a_reallocation_is_not_a_free(void **state) {
    zp_made_recording *made = *state;
    zp_path_id path = zp_made_path(made, ZP_PATH_ROOT, outer);
    zp_made_cell(made, ZP_CELL_HEAP, path, 0)->heap =
        (zp_heap_counters){.allocated = {3, 30}, .released = {3, 30}};
    zp_cell *resized = zp_made_cell(made, ZP_CELL_HEAP, path, 0);
    resized->detail = ZP_ALLOCATOR_REALLOC | ZP_HEAP_RESIZED;
    resized->heap = (zp_heap_counters){.allocated = {5, 500}, .released = {4, 400}};
    convert(made);
    assert_int_equal(sum("heap", "allocs", NULL), 8);
    assert_int_equal(sum("heap", "reallocs", "outer;realloc"), 5);
    assert_int_equal(sum("heap", "frees", NULL), 2);
    assert_int_equal(sum("heap", "live_blocks", "outer;realloc"), 1);
}

static void faulty_stacks_are_marked_and_counted(void **state) {
    zp_made_recording *made = *state;
    zp_path_id root = zp_made_path(made, ZP_PATH_ROOT, outer);
    zp_path_id gap = zp_made_path(made, root, outer);
    made->file.paths[gap].module = ZP_MODULE_GAP;
    sample(made, zp_made_path(made, gap, inner), 1, 0);
    sample(made, zp_made_path(made, ZP_PATH_BROKEN, inner), 1, 0);
    sample(made, zp_made_path(made, ZP_PATH_BROKEN, inner), 1, 0);
    sample(made, ZP_PATH_TRUNCATED, 1, 0);
    convert(made);
    assert_int_equal(sum("samples", "samples", "outer;[frames omitted];inner"), 1);
    assert_int_equal(sum("samples", "samples", "[broken stack];inner"), 2);
    assert_int_equal(sum("samples", "samples", "[truncated]"), 1);
    assert_true(warns("2 of 4 samples (50.0%) are under [broken stack]"));
    assert_true(warns("1 of 4 samples (25.0%) had stacks too deep"));
}

static void only_the_runtimes_start_up_frames_are_dropped(void **state) {
    zp_made_recording *made = *state;
    zp_made_module(made, 2, "/nowhere/ld-linux-x86-64.so.2");
    zp_path_id loader = zp_made_path(made, ZP_PATH_PROGRAM, outer);
    made->file.paths[loader].module = 2;
    sample(made, loader, 1, 0);
    sample(made, zp_made_path(made, zp_made_path(made, loader, outer), call_init), 1, 0);
    convert(made);
    assert_int_equal(sum("samples", "samples", "[program]"), 1);
    assert_int_equal(sum("samples", "samples", "[program];outer;call_init"), 1);
    assert_true(warns("ld-linux-x86-64.so.2 is gone"));
}

static void losses_and_notes_become_warnings(void **state) {
    zp_made_recording *made = *state;
    convert(made);
    assert_int_equal(profile->warnings.count, 1);

    for (int loss = 0; loss < ZP_LOSS_COUNT; loss++) made->file.header.losses[loss] = 77;
    zp_name_record *note = zp_made_record(made, ZP_LIST_NOTES, sizeof *note + 6);
    memcpy(note->text, "%s %n!", 6);
    made->file.header.flags = ZP_RECORDING_FORKED;
    made->file.header.clock = ZP_CLOCK_TIMER;
    convert(made);
    assert_int_equal(profile->warnings.count, 1 + ZP_LOSS_COUNT + 3);
    assert_true(warns("so 77 stacks are under [truncated]"));
    assert_true(warns("%s %n!"));
}

static void a_hidden_allocator_is_explained_by_how_the_program_was_built(void **state) {
    zp_made_recording *made = *state;
    made->file.header.flags = ZP_RECORDING_HIDDEN_ALLOCATOR;
    convert(made);
    assert_true(warns("called through a pointer"));
    ((zp_module_record *)made->file.records)->flags = ZP_MODULE_EXECUTABLE;
    convert(made);
    assert_true(warns("a binary that was not rebuilt"));
}

static void scribbled_entries_are_dropped_and_counted(void **state) {
    zp_made_recording *made = *state;
    zp_path_id good = zp_made_path(made, ZP_PATH_ROOT, outer);
    zp_path_id loop = zp_made_path(made, ZP_PATH_ROOT, inner);
    made->file.paths[loop].parent = loop;
    sample(made, good, 1, 0);
    sample(made, loop, 1, 0);
    sample(made, 9999, 1, 0);
    sample(made, good, -1, 0);
    zp_made_cell(made, ZP_CELL_SAMPLE, good, 9999)->sample.count = 1;
    zp_made_cell(made, 200, good, 0);
    zp_record *note = zp_made_record(made, ZP_LIST_NOTES, sizeof *note);
    note->next = made->file.header.lists[ZP_LIST_NOTES];
    convert(made);
    assert_int_equal(sum("samples", "samples", NULL), 2);
    assert_int_equal(sum("samples", "samples", "[broken stack];inner"), 1);
    assert_true(warns("damaged in 6 places"));
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, zp_made_set_up, zp_made_tear_down)
    const struct CMUnitTest tests[] = {
        TEST(a_threads_time_is_shared_out),
        TEST(a_thread_without_samples_is_named_by_its_function),
        TEST(what_was_not_recorded_has_no_table),
        TEST(frees_on_another_thread_cancel_allocations),
        TEST(a_reallocation_is_not_a_free),
        TEST(faulty_stacks_are_marked_and_counted),
        TEST(only_the_runtimes_start_up_frames_are_dropped),
        TEST(losses_and_notes_become_warnings),
        TEST(a_hidden_allocator_is_explained_by_how_the_program_was_built),
        TEST(scribbled_entries_are_dropped_and_counted),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ecoprof_free(profile);
    return failures;
}
