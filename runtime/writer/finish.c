/* Turns a recording into a profile on disk. The recording goes only once the profile is there. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "abi/launch.h"
#include "files/spare.h"
#include "writer/base/files.h"
#include "writer/recording/reader.h"

enum { MAX_EXEC_CHAIN = 1000, TURN_ATTEMPTS = 40, FIRST_POLL_US = 200, SLOWEST_POLL_US = 50000 };

static bool read_run(const char *path, ecoprof_run *run) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && ecoprof_read_run(path, run);
}

/* <stem>.<pid>.ecoprof, or <stem>.<pid>-<n>.ecoprof for later programs of the same process. */
static char *name_for_kept(const char *output, const ecoprof_run *run) {
    int stem =
        (int)(strlen(output) - (zp_ends_with(output, ECOPROF_SUFFIX) ? strlen(ECOPROF_SUFFIX) : 0));
    char *path = zp_format("%.*s.%u" ECOPROF_SUFFIX, stem, output, run->pid);
    ecoprof_run there;
    for (int n = 2; n < MAX_EXEC_CHAIN && read_run(path, &there); n++) {
        if (there.start_unix_ns == run->start_unix_ns) break;
        free(path);
        path = zp_format("%.*s.%u-%d" ECOPROF_SUFFIX, stem, output, run->pid, n);
    }
    return path;
}

/* Whether the name has the pid in it as a number of its own, as %p and a fork give it. */
static bool is_named_after(const char *output, uint32_t pid) {
    const char *name = zp_base_name(output);
    for (char *end; *(name += strcspn(name, "0123456789")); name = end)
        if (strtoul(name, &end, 10) == pid) return true;
    return false;
}

/* Two runs with one pid are programs of one process, or processes in two PID namespaces. Only a
 * run that is repeated under a fixed name replaces the one before it. */
static bool must_keep(const ecoprof_run *earlier, const ecoprof_run *later, const char *output) {
    return earlier->ending == ECOPROF_ENDING_EXEC || is_named_after(output, earlier->pid) ||
           (earlier->ending != ECOPROF_ENDING_RUNNING &&
            later->start_unix_ns - earlier->start_unix_ns < earlier->wall_ns);
}

/* If two recordings have this output and pid, both may be finishing now, so they take turns. The
 * wait has an end, since a program may hold the same lock. Returns a descriptor to close, or -1. */
static int wait_for_turn(const char *output, pid_t pid) {
    zp_pool pool = {0};
    bool has_rival =
        access(zp_pool_format(&pool, "%s.%d-1" ZP_RECORDING_SUFFIX, output, pid), F_OK) == 0;
    int fd = has_rival ? open(zp_file_folder(&pool, output), O_RDONLY | O_CLOEXEC) : -1;
    zp_pool_free(&pool);
    for (int i = 0; fd >= 0 && i < TURN_ATTEMPTS && flock(fd, LOCK_EX | LOCK_NB) != 0; i++)
        usleep(SLOWEST_POLL_US);
    return fd;
}

/* Of the runs with one pid, the last to start gets `output`, in whatever order they finish. */
static bool write_beside_namesakes(const ecoprof *profile, const char *output,
                                   ecoprof_error *error) {
    const ecoprof_run *run = &profile->run;
    ecoprof_run there;
    if (!read_run(output, &there) || there.pid != run->pid ||
        there.start_unix_ns == run->start_unix_ns)
        return ecoprof_write(profile, output, error);

    const ecoprof_run *earlier = there.start_unix_ns < run->start_unix_ns ? &there : run;
    if (!must_keep(earlier, earlier == run ? &there : run, output))
        return ecoprof_write(profile, output, error);
    char *kept = name_for_kept(output, earlier);
    bool done;
    if (earlier == run)
        done = ecoprof_write(profile, kept, error);
    else if (rename(output, kept) == 0)
        done = ecoprof_write(profile, output, error);
    else
        done = ecoprof_fail(error, "cannot keep %s as %s: %s", output, kept, strerror(errno));
    free(kept);
    return done;
}

static ecoprof *write_profile(const char *path, const char *output,
                              const zp_writer_options *options, ecoprof_error *error) {
    zp_recording_info info;
    if (!zp_recording_inspect(path, &info, error)) return NULL;
    ecoprof *profile = zp_recording_read(path, options, error);
    ecoprof_error cause;
    if (!output) output = info.output;
    if (!profile) return NULL;
    int turn = wait_for_turn(output, info.pid);
    bool is_written = zp_file_may_become_profile(output, &cause) &&
                      write_beside_namesakes(profile, output, &cause);
    if (turn >= 0) close(turn);
    if (is_written) return profile;
    ecoprof_fail(error, "%s. Nothing is lost: run `zprof finish %s -o FILE`", cause.message, path);
    ecoprof_free(profile);
    return NULL;
}

ecoprof *zp_recording_finish(const char *path, const char *output, const zp_writer_options *options,
                             ecoprof_error *error) {
    ecoprof *profile = write_profile(path, output, options, error);
    if (profile && (profile->run.ending != ECOPROF_ENDING_RUNNING || profile->run.complete))
        zp_recording_remove(path);
    return profile;
}

static bool is_about_to_exec(int fd) {
    uint32_t ending;
    return zp_file_read(fd, offsetof(zp_recording_header, ending), &ending, sizeof ending) &&
           ending == ZP_ENDING_EXEC;
}

/* The lock comes free when the exec succeeds. If it fails, the agent takes the ending back. */
static void remove_after_exec(const char *path) {
    int fd = zp_file_open(path);
    for (useconds_t pause_us = FIRST_POLL_US; zp_recording_is_locked(fd);) {
        if (!is_about_to_exec(fd)) return;
        usleep(pause_us);
        if (pause_us < SLOWEST_POLL_US) pause_us += pause_us / 2;
    }
    /* If someone else has removed it, the name may be the next program's by now. */
    struct stat status;
    if (is_about_to_exec(fd) && fstat(fd, &status) == 0 && status.st_nlink > 0)
        zp_recording_remove(path);
}

bool zp_recording_finish_before_exec(const char *path, const zp_writer_options *options,
                                     ecoprof_error *error) {
    ecoprof *profile = write_profile(path, NULL, options, error);
    if (!profile) return false;
    ecoprof_free(profile);

    /* If a fork fails the recording merely stays, and is finished again when it is found. */
    pid_t go_between = fork();
    if (go_between == 0) {
        setsid();
        closefrom(0); /* or whoever reads the program's output would wait for this process too */
        if (fork() == 0) remove_after_exec(path);
        _exit(0);
    }
    if (go_between > 0) waitpid(go_between, NULL, 0);
    return true;
}
