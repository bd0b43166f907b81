/* Finding, refusing and finishing recordings. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "made_recording.h"
#include "zprof_writer.h"

static ecoprof_error error;

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

static ecoprof_run take_run(ecoprof *profile) {
    assert_non_null(profile);
    ecoprof_run run = profile->run;
    ecoprof_free(profile);
    return run;
}

static ecoprof_run finish(zp_made_recording *made, const zp_writer_options *options) {
    return take_run(zp_recording_finish(zp_made_save(made), NULL, options, &error));
}

static void finish_program(zp_made_recording *made, uint64_t start_ns, zp_ending ending) {
    made->file.header.start_unix_ns = start_ns;
    made->file.header.ending = ending;
    finish(made, NULL);
}

static uint64_t start_of(const zp_made_recording *made, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", made->folder, name);
    return exists(path) ? take_run(ecoprof_read(path, &error)).start_unix_ns : 0;
}

static int lock_as_agent(zp_made_recording *made) {
    int fd = open(zp_made_save(made), O_RDONLY);
    assert_int_equal(flock(fd, LOCK_EX), 0);
    return fd;
}

static size_t count_of(zp_recording_list list) {
    free(list.items);
    return list.count;
}

static void the_profile_replaces_the_recording(void **state) {
    zp_made_recording *made = *state;
    made->file.header.ending_code = 3;
    finish(made, NULL);
    ecoprof_run run = take_run(ecoprof_read(made->output, &error));
    assert_true(run.complete && run.ending == ECOPROF_ENDING_EXIT && run.ending_code == 3);
    assert_false(exists(made->path));
}

static void only_the_parent_knows_the_signal(void **state) {
    zp_made_recording *made = *state;
    made->file.header.ending = ZP_ENDING_RUNNING;
    ecoprof_run run = finish(made, NULL);
    assert_true(!run.complete && run.ending == ECOPROF_ENDING_UNKNOWN);
    run = finish(made, &(zp_writer_options){.has_wait_status = true, .wait_status = SIGKILL});
    assert_true(!run.complete && run.ending == ECOPROF_ENDING_SIGNAL && run.ending_code == SIGKILL);
}

static void a_live_recording_is_found_by_pid_and_never_removed(void **state) {
    zp_made_recording *made = *state;
    made->file.header.ending = ZP_ENDING_RUNNING;
    made->file.header.pid = (uint32_t)getpid();
    int fd = lock_as_agent(made);
    void *mapping = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
    zp_recording_list found = zp_recordings_find(NULL, getpid());
    assert_true(found.count == 1 && found.items[0].live);
    assert_string_equal(found.items[0].output, made->output);
    assert_int_equal(finish(made, NULL).ending, ECOPROF_ENDING_RUNNING);
    assert_true(exists(made->path));
    free(found.items);
    munmap(mapping, 1);
    close(fd);
}

static void recordings_are_found_beside_the_output_and_in_fallback_folders(void **state) {
    zp_made_recording *made = *state;
    zp_made_save(made);
    assert_int_equal(count_of(zp_recordings_find(made->output, 0)), 1);
    assert_int_equal(count_of(zp_recordings_find(made->output, ZP_MADE_PID + 1)), 0);
    assert_int_equal(count_of(zp_recordings_in_folder(made->folder)), 1);

    strcpy(made->file.header.output, "/read/only/app.ecoprof");
    zp_made_save(made);
    setenv("TMPDIR", made->folder, true);
    assert_int_equal(count_of(zp_recordings_find("/read/only/app.ecoprof", ZP_MADE_PID)), 1);
    assert_int_equal(count_of(zp_recordings_find("/read/only/app", 0)), 0);
    assert_int_equal(count_of(zp_recordings_find("/elsewhere/app.ecoprof", 0)), 0);
    unsetenv("TMPDIR");
}

static void an_unwritable_output_keeps_the_recording(void **state) {
    zp_made_recording *made = *state;
    assert_null(zp_recording_finish(zp_made_save(made), "/no/such/folder/a.ecoprof", NULL, &error));
    assert_non_null(strstr(error.message, "zprof finish"));
    assert_non_null(strstr(error.message, made->path));
    assert_true(exists(made->path));
}

static void each_program_of_one_process_is_kept_in_any_order(void **state) {
    zp_made_recording *made = *state;
    finish_program(made, 1, ZP_ENDING_EXEC);
    finish_program(made, 3, ZP_ENDING_EXIT);
    finish_program(made, 2, ZP_ENDING_EXEC);
    finish_program(made, 1, ZP_ENDING_EXEC);
    assert_int_equal(start_of(made, "app.4321.ecoprof"), 1);
    assert_int_equal(start_of(made, "app.4321-2.ecoprof"), 2);
    assert_int_equal(start_of(made, "app.4321-3.ecoprof"), 0);
    assert_int_equal(start_of(made, "app.ecoprof"), 3);
}

static void a_failed_exec_or_a_reused_pid_leaves_one_profile(void **state) {
    zp_made_recording *made = *state;
    finish_program(made, 1, ZP_ENDING_EXEC);
    finish_program(made, 1, ZP_ENDING_EXIT);
    finish_program(made, 2, ZP_ENDING_EXIT);
    assert_int_equal(start_of(made, "app.4321.ecoprof"), 0);
    assert_int_equal(start_of(made, "app.ecoprof"), 2);
}

static void the_recording_goes_only_after_the_exec(void **state) {
    zp_made_recording *made = *state;
    made->file.header.ending = ZP_ENDING_EXEC;
    int fd = lock_as_agent(made);
    assert_true(zp_recording_finish_before_exec(made->path, NULL, &error));
    assert_true(exists(made->output) && exists(made->path));
    close(fd);
    for (int i = 0; i < 6000 && exists(made->path); i++) usleep(10000);
    assert_false(exists(made->path));
}

static void expect_refusal(const char *path, ecoprof_status status) {
    assert_null(zp_recording_finish(path, NULL, NULL, &error));
    assert_int_equal(error.status, status);
    assert_non_null(strstr(error.message, path));
}

static void bad_files_are_refused_by_cause(void **state) {
    zp_made_recording *made = *state;
    expect_refusal(made->path, ECOPROF_MISSING);
    expect_refusal(made->folder, ECOPROF_FAILED);
    const off_t sizes[] = {offsetof(zp_made_file, paths), 100, 0};
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(truncate(zp_made_save(made), sizes[i]), 0);
        expect_refusal(made->path, sizes[i] ? ECOPROF_CUT : ECOPROF_FOREIGN);
    }
    made->file.header.cells.count = made->file.header.cells.capacity = UINT32_MAX;
    expect_refusal(zp_made_save(made), ECOPROF_CUT);
    made->file.header.version++;
    expect_refusal(zp_made_save(made), ECOPROF_NEWER);
    assert_true(exists(made->path) && !exists(made->output));
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, zp_made_set_up, zp_made_tear_down)
    const struct CMUnitTest tests[] = {
        TEST(the_profile_replaces_the_recording),
        TEST(only_the_parent_knows_the_signal),
        TEST(a_live_recording_is_found_by_pid_and_never_removed),
        TEST(recordings_are_found_beside_the_output_and_in_fallback_folders),
        TEST(an_unwritable_output_keeps_the_recording),
        TEST(each_program_of_one_process_is_kept_in_any_order),
        TEST(a_failed_exec_or_a_reused_pid_leaves_one_profile),
        TEST(the_recording_goes_only_after_the_exec),
        TEST(bad_files_are_refused_by_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
